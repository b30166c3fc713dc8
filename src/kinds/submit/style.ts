/** A key, by tmux's name, that may take more than one press to have its effect. */
export interface Presses {
  key: string;
  atMost: number;
  /** Before it is pressed again. */
  gapMs: number;
}

/** How a program takes a message. */
export interface SubmitStyle {
  /**
   * `whole` is one bracketed paste. `pieces` is many short ones, for a program that treats a long
   * paste as a quotation. `by-mode` has brackets only if the program has asked for them.
   */
  paste: 'whole' | 'pieces' | 'by-mode';
  /** How long after the paste is drawn Enter still counts as part of it. */
  enterGapMs: number;
  /** How long after a submit the screen may still look idle. */
  turnLagMs: number;
  /** For this long after it has started, a dialog may yet take the place of its empty input line. */
  settleMs?: number;
  /** Its first prompt of all may wait seconds for a session, and input is lost or merged meanwhile. */
  startsLate?: boolean;
  /** For it to show what we have written, on a busy machine. A person's keys wait meanwhile. */
  patienceMs: number;
  /** Stops a running turn. */
  interrupt: Presses;
  /** Empties a composer that holds a draft. */
  clear: Presses;
  /** Text that the program would act on as a command, were it sent as it is. */
  commands: RegExp | null;
}

/** Never twice: a second one ends most programs. */
const CTRL_C: Presses = { key: 'C-c', atMost: 1, gapMs: 0 };
/** With vi keys, the first Esc only leaves insert mode. */
const ESCAPE: Presses = { key: 'Escape', atMost: 2, gapMs: 1500 };
const SLASH_OR_BANG = /^\s*[/!]/;
const ALSO_BARE_EXIT = /^\s*([/!]|(exit|quit|:w?q!?)\s*$)/i;

export const LINE_EDITOR: SubmitStyle = {
  paste: 'by-mode',
  enterGapMs: 0,
  turnLagMs: 0,
  patienceMs: 6000,
  interrupt: CTRL_C,
  clear: CTRL_C,
  commands: null,
};

export const LINE_AGENT: SubmitStyle = { ...LINE_EDITOR, commands: ALSO_BARE_EXIT };

const AGENT: SubmitStyle = { ...LINE_AGENT, paste: 'whole', turnLagMs: 100, interrupt: ESCAPE };

const SLOW_AGENT: SubmitStyle = { ...AGENT, startsLate: true, patienceMs: 20_000 };

export const CLAUDE_SUBMIT: SubmitStyle = { ...AGENT, paste: 'pieces' };

export const CODEX_SUBMIT: SubmitStyle = { ...AGENT, commands: SLASH_OR_BANG };

export const GEMINI_SUBMIT: SubmitStyle = {
  ...SLOW_AGENT,
  // An Enter within 40 ms of a paste is taken for a newline.
  enterGapMs: 80,
  // It draws its composer, turns on bracketed paste, and only then asks whether to trust the folder.
  settleMs: 1500,
  // Two Ctrl+C within 3 s quit, whoever presses them. One Esc closes a menu, and two clear.
  clear: { key: 'Escape', atMost: 3, gapMs: 120 },
};

export const OPENCODE_SUBMIT: SubmitStyle = {
  ...SLOW_AGENT,
  // It empties the box, and only then asks its server to start the turn.
  turnLagMs: 1000,
  // The first Esc asks for a second.
  interrupt: { key: 'Escape', atMost: 4, gapMs: 300 },
};

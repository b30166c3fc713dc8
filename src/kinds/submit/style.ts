/** A key, by tmux's name, that may take more than one press to have its effect. */
export interface Presses {
  key: string;
  atMost: number;
  /** Before it is pressed again. */
  gapMs: number;
}

/** How a program takes a message. Plain data, so that it can be stored. */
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
  /** The characters that make a command of a text that starts with one. */
  commandPrefixes: string;
  /** The words that are a command when they are the whole text, in lower case. */
  commandWords: string[];
}

/** As much of a kind as it takes to type into it. */
export interface Submitting {
  isAgent: boolean;
  submit: SubmitStyle;
}

/** Never twice: a second one ends most programs. */
const CTRL_C: Presses = { key: 'C-c', atMost: 1, gapMs: 0 };
/** It erases a line at a time, and only before the caret. */
export const CTRL_U: Presses = { key: 'C-u', atMost: 10, gapMs: 120 };
/** With vi keys, the first Esc only leaves insert mode. */
const ESCAPE: Presses = { key: 'Escape', atMost: 2, gapMs: 1500 };

export const LINE_EDITOR: SubmitStyle = {
  paste: 'by-mode',
  enterGapMs: 0,
  turnLagMs: 0,
  patienceMs: 6000,
  interrupt: CTRL_C,
  clear: CTRL_C,
  commandPrefixes: '',
  commandWords: [],
};

export const LINE_AGENT: SubmitStyle = {
  ...LINE_EDITOR,
  commandPrefixes: '/!',
  commandWords: ['exit', 'quit', ':q', ':q!', ':wq', ':wq!'],
};

export const AGENT: SubmitStyle = {
  ...LINE_AGENT,
  paste: 'whole',
  turnLagMs: 100,
  interrupt: ESCAPE,
};

export const SLOW_AGENT: SubmitStyle = { ...AGENT, startsLate: true, patienceMs: 20_000 };

// All that is known of one instance of an agent, as plain data that survives JSON.
// Times are in milliseconds since the epoch; 0 is "long ago".
import type { Kind } from '../kinds/kind';
import type { Reading } from '../kinds/read/reading';
import { NO_USAGE, type Question, type Size, type Usage } from '../protocol/agent';
import type { Manner } from '../protocol/message';
import type { CursorRow, TypedDraft } from './draft';
import { ledgerAfter, type Ledger, type TurnRecord } from './ledger';

export const NEVER = Number.MAX_SAFE_INTEGER;

export type Program = Pick<Kind, 'name' | 'isAgent' | 'submit'>;

/** One look at the screen, and at the process that has the terminal. */
export interface Look {
  kind: Program;
  reading: Reading;
  /** Of the foreground process, or 0 where that cannot be seen. */
  pid: number;
  /** When the program last wrote anything, and last turned bracketed paste on. */
  drawnAt: number;
  pasteOnAt: number;
  bracketedPaste: boolean;
  /** It states its activity in OSC 7501. */
  statesActivity: boolean;
  size: Size;
  /** Only beside a draft. */
  cursorRow?: CursorRow;
  /** The rows that gave the reading, unless they are an input line. */
  shown?: string;
}

/** What the source knows that the screen does not show. */
export interface Link {
  /** Why nothing can be written, or the screen cannot be trusted. */
  obstacle?: string;
  /** The obstacle should be gone in a moment. */
  settling?: boolean;
  /** The screen is not being kept up to date. */
  isStale?: boolean;
  /** Keys that we never see can reach the program. */
  otherTypists?: boolean;
}

/** One thing that a person does. `bytes` has one byte in each character, and only if it may wait. */
export type Stroke = { bytes: string } & (
  | { type: 'text'; text: string; pasted: boolean }
  /** By tmux's name. */
  | { type: 'key'; name: string }
  /** A focus report, mouse motion, a reply, or the start of something unfinished. */
  | { type: 'passive' }
);

/** The keys that have reached the program, and what they have left on its input line. */
export interface Input {
  /** What the screen still owes for the latest key. It counts until `echoUntil`. */
  owed: 'text' | 'type-ahead' | 'answer' | 'erasure' | 'anything';
  echoUntil: number;
  /** The end of the text that has been typed since a key last ended the line. */
  tail: string;
  /** Until then the rest of a paste or a sequence may come, and nothing may be put inside it. */
  unfinishedUntil: number;
  /**
   * Text that was written to the line: not drawn yet, drawn, perhaps erased by the latest key, or
   * followed by Enter or Ctrl+C.
   */
  written: 'nothing' | 'unseen' | 'shown' | 'erased' | 'entered';
  writtenAt: number;
  /** That text is only white space, so a line that reads empty says nothing about it. */
  isBlank: boolean;
  /** Since when the line has read as it does now, counting only what was drawn after `writtenAt`. */
  steadySince: number;
  /** Since the line was last empty. Missing if some key's effect is not known. */
  draft?: TypedDraft;
  /** `draft` was begun after an Enter or a Ctrl+C, which may have left other text on the line. */
  isPartial?: boolean;
  /** Something was typed or recalled that the screen has yet to show as a draft. */
  isAhead: boolean;
  /** A line editor reads what follows Esc or Ctrl+X as the rest of a command, however late. */
  isPrefixed: boolean;
  /** The characters since that key, for as long as all of them may be commands. */
  commands?: string;
  interruptedAt: number;
}

export interface Turns {
  ledger: Ledger;
  /** How many turns the agent has had, in all its instances, and the first line of the latest. */
  count: number;
  task: string | null;
  usage: Usage;
  /** A turn has ended, and nobody has looked. */
  unseen: boolean;
  /** The kind whose hooks this launch has. */
  hooked?: string;
  /** The kind whose stream of events has yet to open, so that a turn would go unheard. */
  connecting?: string;
  /** The most that has been reported. Hooks can be attached and yet never run. */
  heard: 'nothing' | 'session' | 'turn';
  activity: Reading['activity'];
  /** The screen has been working or blocked since it last came to rest. */
  sawWork: boolean;
  stirredAt: number;
  /** A new broker is still fetching the reports that it has missed, so until then none is given up on. */
  catchUpUntil?: number;
  /** The latest submit, while it can be taken back. `isDoubted`: a person's draft is still drawn. */
  submit?: { number: number; wasUnseen: boolean; isDoubted: boolean };
  /** The screen looks free until then, although a turn is about to show. */
  dueUntil: number;
  /** How long to go on expecting that turn once the input line has let go of the prompt. */
  dueLagMs?: number;
  /** When Enter last went onto text, if the program has drawn nothing since. */
  enteredAt?: number;
  /** It says that it is blocked, but until then a key would miss the dialog. */
  dialogDueBy: number;
  /** Until then a dialog on the screen may be one that was just answered. */
  answeredUntil: number;
  /** A shell's command has reported a turn. If it ends after `countsFrom`, it has `left`. */
  reporter?: { countsFrom: number } | 'left';
}

/** How far the program that has the terminal is with starting. */
export interface Launch {
  /** The kind of the latest coding agent that had the terminal. */
  lastAgent?: string;
  /** No program has shown an input line yet, so this one may only be launching another. */
  isLaunching: boolean;
  /** A resumed agent has yet to draw its conversation. */
  isLoading: boolean;
  /** When an agent first drew something, and until when work that it shows is its own start-up. */
  startedAt: number;
  startsUntil?: number;
  /** The process that has been seen at work, and so has its session. */
  warmPid?: number;
}

export interface Questions {
  /** Makes the ids differ from those of other instances. */
  prefix: string;
  count: number;
  /** What hooks have said is asked, and is not yet known to be answered. */
  reported: string[];
  /** `shown` is what the screen has of it. A key may have answered it, until `closingUntil`. */
  open?: Question & { shown: string; closingUntil: number };
}

/** A message in the queue. Its text stays in the mailbox until it is about to be typed. */
export interface Queued extends Manner {
  id: string;
  from: string | null;
  /** The only kind that may receive it, or with `orAgent` also an agent that this one launches. */
  kind: string;
  orAgent?: boolean;
  /** It is to be left as a draft, and has several lines. */
  leavesLines?: boolean;
  /** Why a failure has paused it. */
  paused?: string;
  /** It has stopped a turn, and stops no other. */
  hasInterrupted?: boolean;
  announced?: 'held' | 'escalated';
}

export type Action = 'deliver' | 'interrupt' | 'set-aside';

/** Presses of a key of our own, such as Esc to interrupt. */
export interface Pressing {
  count: number;
  at: number;
}

export type Phase =
  | { is: 'reserving' | 'checking'; action: Action; draft?: TypedDraft }
  | ({ is: 'interrupting'; wasEmpty: boolean } & Pressing)
  | { is: 'awaiting-prompt' }
  | { is: 'saving-prompt' | 'prompt-saved'; prompt: string }
  | ({ is: 'clearing'; then: 'paste' | 'end' } & Pressing)
  | { is: 'pasted' }
  | { is: 'hidden' | 'drawn'; until: number }
  | { is: 'entered'; draft: string | null };

export interface Outcome {
  state: 'delivered' | 'unconfirmed' | 'cancelled';
  reason: string | null;
}

/** What is being done for one message. */
export interface Delivery {
  message: Queued;
  kind: Program;
  phase: Phase;
  /** Of the phase. */
  deadline: number;
  /** The message's own text, and what is to be said before it. Known once it is reserved. */
  text: string;
  note?: string;
  /** Once it is pasted: what the line should show, and what submits it. */
  paste?: { shown: string; enter: string; at: number; patienceMs: number; redrawMs: number };
  enters: number;
}

/** A person's draft that has been cleared for a message, on its way back. */
export interface SetAside {
  draft: TypedDraft;
  phase: 'waiting' | 'reappearing' | 'pasted' | 'drawn' | 'moved';
  until: number;
  pastes: number;
  pastedAt: number;
}

/** We have the input line: from our first write until all that the person typed meanwhile has gone. */
export interface Borrowed {
  kind: Program;
  since: number;
  keys: (Stroke & { at: number })[];
  /** What the keys count for against the limit of pending input. */
  size: number;
  setAside?: SetAside;
  /** Text of ours may still be on the line, and the person has not seen it. */
  isShared?: boolean;
  /** Held keys have gone, and only an Enter must still keep its distance from them. */
  isCaughtUp?: boolean;
  /** The border says that keys wait. */
  isSaid?: boolean;
  /** Nothing is handed back before the turn that is due has shown, or this time has come. */
  turnBy: number;
  notBefore: number;
  /** Since when the input line has been waited for. */
  missingSince?: number;
  /** From then on the person has seen what is in place of the input line, and types at that. */
  awareAt: number;
}

/** A line for the border. A `loss` stands beside other notices, and is never replaced. */
export interface Notice {
  text: string;
  isLoss: boolean;
  until: number;
}

export interface Exit {
  code: number | null;
  /** Why its end is a failure, and whether somebody has looked since. */
  failure?: string;
  seen?: boolean;
}

export interface AgentState {
  address: string;
  /** `gone`: there is no process, and no exit is known. */
  process: 'running' | 'ending' | 'gone' | Exit;
  link: Link;
  look: Look;
  launch: Launch;
  input: Input;
  turns: Turns;
  questions: Questions;
  queue: Queued[];
  escalateAfterMs: number;
  /** The message that is next in line, and since when. */
  next?: { id: string; since: number };
  /** Why a message could not be reserved. */
  refusal?: { id: string; reason: string; until: number };
  delivery?: Delivery;
  borrowed?: Borrowed;
  /** The latest deliveries, since the mailbox stores their ends later. One with no outcome is held again. */
  ended?: { id: string; outcome?: Outcome }[];
  deliveredAt: number;
  clearedAt: number;
  notices: Notice[];
}

/** What outlives an instance, and so is stored with the agent. */
export interface Remembered {
  answer: string | null;
  lastAgentKind?: string;
  turns?: TurnRecord;
  usage?: Usage;
}

export function initialState(
  start: Pick<AgentState, 'address' | 'process' | 'look'> & { instance: string },
  { answer, lastAgentKind, turns, usage = NO_USAGE }: Remembered,
  now: number,
): AgentState {
  const { address, process, look, instance } = start;
  const lastAgent = lastAgentKind ?? (look.kind.isAgent ? look.kind.name : undefined);
  return {
    ...{ address, process, look, link: {} },
    launch: { lastAgent, isLaunching: process === 'running', isLoading: false, startedAt: 0 },
    input: {
      ...{ owed: 'anything', echoUntil: 0, tail: '', unfinishedUntil: 0, interruptedAt: 0 },
      ...{ written: 'nothing', writtenAt: 0, steadySince: 0, isBlank: false },
      ...{ isAhead: false, isPrefixed: false },
    },
    turns: {
      ledger: ledgerAfter(answer, turns),
      ...{ count: turns?.count ?? 0, task: turns?.task ?? null, unseen: turns?.unseen ?? false },
      ...{ usage, heard: 'nothing', activity: 'starting', sawWork: false, stirredAt: now },
      ...{ dueUntil: 0, dialogDueBy: 0, answeredUntil: 0 },
    },
    questions: { prefix: instance.slice(0, 8), count: 0, reported: [] },
    ...{ queue: [], escalateAfterMs: NEVER, deliveredAt: 0, clearedAt: 0, notices: [] },
  };
}

export function isRunning({ process }: AgentState): boolean {
  return process === 'running' || process === 'ending';
}

export function exitOf({ process }: AgentState): Exit | undefined {
  return typeof process === 'string' ? undefined : process;
}

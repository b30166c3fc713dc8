// The turns of one instance, and which of them a report is about.
// Reports come late, twice, out of order or never.
import { createHash } from 'node:crypto';
import * as z from 'zod';
import type { Report } from '../kinds/hooks';
import { MAX_MESSAGE_BYTES } from '../protocol/limits';

export interface Turn {
  /** Counts up within one ledger. */
  readonly number: number;
  /** `lapsed`: the screen or a later turn closed it. Its stop may still come. */
  readonly phase: 'submitted' | 'running' | 'blocked' | 'lapsed' | 'stopped';
  /** What has been heard of it: nothing, its start, or only other events. */
  readonly heard: 'nothing' | 'start' | 'other';
  /** An agent with hooks stated its work and its end in OSC 7501, which counts as a report. */
  readonly stated?: boolean;
  /** The agent's own id for it. */
  readonly id?: string;
  /** The message that `send` delivered. */
  readonly message?: string;
  /** The fingerprint of its prompt. A person's is read from the screen, and so is not `exact`. */
  readonly prompt?: string;
  readonly exact?: boolean;
  readonly conversation?: string;
  readonly answer?: string;
  readonly failure?: string;
  /** The agent is still trying in spite of that failure, and its stop may yet bring an answer. */
  readonly retries?: boolean;
  /** Its prompt as people wrote it, and the agent that sent it. */
  readonly text?: string;
  readonly from?: string;
  /** Of a coding agent's prompt: prose for the model, or what may be a command of the agent's own. */
  readonly isFor?: 'model' | 'agent';
  /** It ended in an earlier instance. */
  readonly isStored?: boolean;
  /** Its place in the history, once it is known to be a turn and not a command. */
  readonly listed?: { turn: number; startedAt: number; endedAt?: number };
  /** A report has changed it since its end was announced. */
  readonly isRevised?: boolean;
}

export interface Ledger {
  /** Oldest first. The last is the turn of the latest prompt. */
  readonly turns: readonly Turn[];
  /** Every turn id heard of, also of turns that were dropped or are forgotten. */
  readonly ids: readonly string[];
  readonly conversation?: string;
}

export function isOpen({ phase }: Turn): boolean {
  return phase !== 'lapsed' && phase !== 'stopped';
}

/** Agents trim a prompt and expand its tabs, and screens wrap it, so white space does not count. */
function fingerprint(prompt: string): string {
  return createHash('sha256').update(prompt.replace(/\s+/g, '').normalize()).digest('base64');
}

/** Enough for a `send --wait` to find its turn after a reconnect. Each may hold an answer. */
export const MAX_TURNS = 32;
/** A hook lives for seconds at most, in which no agent runs this many turns. */
export const MAX_IDS = 256;

/** `prompt` is the text as it was typed. */
export type Submitted = Pick<Turn, 'prompt' | 'message' | 'text' | 'from' | 'isFor'>;

export type LedgerEvent =
  /** A prompt is about to be submitted: a message, or a person's draft as the screen shows it. */
  | ({ type: 'submit' } & Submitted)
  /** That submit did not happen after all. */
  | { type: 'retract'; number: number }
  | { type: 'report'; report: Report }
  /** The screen says that the latest turn has failed. */
  | { type: 'fail'; failure: string; retries?: boolean }
  /** The screen has come to rest. */
  | { type: 'settle'; stated?: boolean };

/** What is stored of an agent's turns, for the instances after this one. */
export const TurnRecord = z.object({
  count: z.int(),
  task: z.string().nullable(),
  failure: z.string().optional(),
  unseen: z.boolean(),
  /** The turn that was running, which is lost if the process is. */
  open: z
    .object({
      startedAt: z.number(),
      message: z.string().optional(),
      text: z.string().optional(),
      from: z.string().optional(),
    })
    .optional(),
});
export type TurnRecord = z.infer<typeof TurnRecord>;

/** A new instance's ledger, with what was stored of the latest turn of the one before it. */
export function ledgerAfter(answer: string | null, stored?: TurnRecord): Ledger {
  const turn = { number: 1, phase: 'stopped', heard: 'other' } as const;
  if (stored?.open) {
    const { startedAt, ...prompt } = stored.open;
    const listed = { turn: stored.count, startedAt };
    return { turns: [{ ...turn, ...prompt, phase: 'running', listed }], ids: [] };
  }
  const ended = { ...turn, isStored: true, answer: answer ?? undefined, failure: stored?.failure };
  return { turns: answer === null && !ended.failure ? [] : [ended], ids: [] };
}

export function advance(ledger: Ledger, event: LedgerEvent): Ledger {
  const { turns } = ledger;
  switch (event.type) {
    case 'submit': {
      const { message, from, isFor, text = event.prompt } = event;
      const prompt = event.prompt === undefined ? undefined : fingerprint(event.prompt);
      const turn = { ...nextTurn(ledger), message, from, isFor, text, prompt, exact: !!message };
      return { ...ledger, turns: [...turns, turn].slice(-MAX_TURNS) };
    }
    case 'retract': {
      const stays = (turn: Turn) =>
        turn.number !== event.number || turn.heard !== 'nothing' || turn.listed;
      return { ...ledger, turns: turns.filter(stays) };
    }
    case 'fail': {
      const failed = {
        phase: 'stopped',
        stated: true,
        isRevised: true,
        failure: event.failure,
        retries: event.retries,
      } as const;
      return {
        ...ledger,
        turns: turns.map((turn) => (turn === turns.at(-1) ? { ...turn, ...failed } : turn)),
      };
    }
    case 'settle': {
      const close = (turn: Turn) =>
        isOpen(turn) ? { ...lapse(turn), stated: event.stated } : turn;
      return { ...ledger, turns: turns.map(close) };
    }
    case 'report':
      return record(ledger, event.report);
  }
}

function nextTurn({ turns }: Ledger): Turn {
  return { number: (turns.at(-1)?.number ?? 0) + 1, phase: 'submitted', heard: 'nothing' };
}

function lapse(turn: Turn): Turn {
  return isOpen(turn) ? { ...turn, phase: 'lapsed' } : turn;
}

function record(ledger: Ledger, report: Report): Ledger {
  const conversation = report.conversation ?? ledger.conversation;
  if (report.event === 'session') return { ...ledger, conversation };

  const owner = ownerOf(ledger, report);
  const { turn: id } = report;
  const isKnown = id === undefined || ledger.ids.includes(id);
  const ids = isKnown ? ledger.ids : [...ledger.ids, id].slice(-MAX_IDS);
  if (owner === 'none') return { ...ledger, ids };

  const before = owner === 'new' ? nextTurn(ledger) : owner;
  const earlier = ledger.turns.filter(({ number }) => number < before.number);
  const later = ledger.turns.filter(({ number }) => number > before.number);
  const after = hear(before, report);
  // A late report must not bring back the conversation from before a `/clear`.
  const isNews = later.length === 0 && report.conversation !== before.conversation;
  const isOvertaken = later.some(({ heard }) => heard !== 'nothing');
  return {
    turns: [...earlier.map(lapse), isOvertaken ? lapse(after) : after, ...later].slice(-MAX_TURNS),
    ids,
    conversation: isNews ? conversation : (ledger.conversation ?? conversation),
  };
}

function hear(turn: Turn, report: Report): Turn {
  const isFirst = turn.heard === 'nothing';
  // A prompt queued behind a running turn is reported with that turn's id, and is not its prompt.
  const prompt = isFirst || !turn.exact ? report.prompt : undefined;
  const heard: Turn = {
    ...turn,
    ...(prompt !== undefined && { prompt: fingerprint(prompt), exact: true }),
    ...(prompt !== undefined && !turn.message && { text: prompt.slice(0, MAX_MESSAGE_BYTES) }),
    heard: report.event === 'start' || turn.heard === 'start' ? 'start' : 'other',
    id: turn.id ?? report.turn,
    conversation: report.conversation ?? turn.conversation,
  };
  if (report.event === 'stop' || report.event === 'failed') {
    const failure = report.event === 'failed' ? report.reason || 'the turn failed' : undefined;
    // An agent may say that it has stopped, and only then why.
    const explains = failure && turn.answer === undefined && !turn.failure;
    if (turn.phase === 'stopped' && !report.revises && !explains && !turn.retries) return heard;
    const { answer } = report;
    const isRevised = turn.isRevised || answer !== turn.answer || failure !== turn.failure;
    return { ...heard, phase: 'stopped', answer, failure, isRevised, retries: undefined };
  }
  if (!isFirst && (!isOpen(turn) || report.event === 'start')) return heard;
  return { ...heard, phase: report.event === 'blocked' ? 'blocked' : 'running' };
}

/** `new`: a turn whose submit we did not see. `none`: the report is dropped. */
type Owner = Turn | 'new' | 'none';

/** Which turn a report is about. Where in doubt, an answer is lost before it is given to a later turn. */
function ownerOf(ledger: Ledger, report: Report): Owner {
  if (report.turn !== undefined && ledger.ids.includes(report.turn)) {
    return ledger.turns.find((turn) => turn.id === report.turn) ?? 'none';
  }
  const named = byPrompt(ledger, report);
  if (named) return named;
  if (report.unproven && isForeign(ledger, report)) return 'none';
  return earlierClaimant(ledger, report) ?? byOrder(ledger.turns.at(-1), report);
}

/** The latest turn with the report's prompt. */
function byPrompt({ turns }: Ledger, report: Report): Turn | undefined {
  if (report.prompt === undefined) return undefined;
  const prompt = fingerprint(report.prompt);
  const match = turns.findLast(
    (turn) => turn.prompt === prompt && (report.turn === undefined || turn.id === undefined),
  );
  // A second start with the same words is a person repeating them, if one has just submitted.
  const latest = turns.at(-1);
  const awaited = latest?.heard === 'nothing' && !latest.exact;
  return report.event === 'start' && match?.heard === 'start' && awaited ? latest : match;
}

/** Before any conversation is known, only the words of a message that we sent can rule one out. */
function isForeign({ conversation, turns }: Ledger, report: Report): boolean {
  return conversation === undefined ? !!turns.at(-1)?.exact : conversation !== report.conversation;
}

/** An earlier turn with a better claim than the latest to a report that names neither. */
function earlierClaimant({ turns }: Ledger, report: Report): Turn | undefined {
  const latest = turns.at(-1);
  if (!latest) return undefined;
  const heard = turns.findLast((turn) => turn !== latest && turn.heard !== 'nothing');
  if (report.prompt !== undefined) {
    // These are not the latest prompt's words, so they may be those that we could not read.
    const unread = turns.findLast((turn) => turn.heard === 'nothing' && !turn.exact);
    const plausible = unread && (report.event !== 'start' || unread.number > (heard?.number ?? 0));
    return latest.exact && plausible ? unread : undefined;
  }
  // This program reports its turns, and has yet to report the end of the last one.
  const anonymous = report.turn === undefined && report.event !== 'start';
  return anonymous && latest.heard === 'nothing' && heard?.phase !== 'stopped' ? heard : undefined;
}

function byOrder(latest: Turn | undefined, { event, turn, prompt }: Report): Owner {
  if (!latest) return 'new';
  if (latest.heard === 'nothing') return latest;
  const isAnother =
    (turn !== undefined && latest.id !== undefined) || (prompt !== undefined && !!latest.exact);
  if (event === 'start') {
    return isOpen(latest) && !isAnother && turn === latest.id ? latest : 'new';
  }
  if (isAnother) return isOpen(latest) ? 'none' : 'new';
  if (latest.phase !== 'stopped') return latest;
  if (event === 'failed' && latest.answer === undefined && !latest.isStored) return latest;
  // A tool that is heard of after the stop is late, and opening a turn would withdraw the answer.
  return event === 'tool' && turn === undefined ? 'none' : 'new';
}

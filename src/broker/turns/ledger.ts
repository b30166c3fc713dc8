// The turns of one instance. Pure. Reports come late, twice, out of order or never.
import type { Report } from '../../kinds/hooks';
import { ownerOf } from './attribution';
import { fingerprint, isOpen, type Ledger, type Turn } from './turn';

/** Enough for a `send --wait` to find its turn after a reconnect. Each may hold an answer. */
export const MAX_TURNS = 32;
/** A hook lives for seconds at most, in which no agent runs this many turns. */
export const MAX_IDS = 256;

export type LedgerEvent =
  /** A prompt is about to be submitted: a message, or a person's draft as the screen shows it. */
  | { type: 'submit'; prompt?: string; message?: string }
  /** That submit did not happen after all. */
  | { type: 'retract'; number: number }
  | { type: 'report'; report: Report }
  /** The screen has come to rest. */
  | { type: 'settle'; stated?: boolean };

/** A new instance's ledger, with the answer that was stored for the one before it. */
export function ledgerWith(answer: string | null): Ledger {
  const turn = { number: 1, phase: 'stopped', heard: 'other' } as const;
  return { turns: answer === null ? [] : [{ ...turn, answer }], ids: [] };
}

export function advance(ledger: Ledger, event: LedgerEvent): Ledger {
  const { turns } = ledger;
  switch (event.type) {
    case 'submit': {
      const { message } = event;
      const prompt = event.prompt === undefined ? undefined : fingerprint(event.prompt);
      const turn = { ...nextTurn(ledger), message, prompt, exact: message !== undefined };
      return { ...ledger, turns: [...turns, turn].slice(-MAX_TURNS) };
    }
    case 'retract': {
      const stays = (turn: Turn) => turn.number !== event.number || turn.heard !== 'nothing';
      return { ...ledger, turns: turns.filter(stays) };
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
    heard: report.event === 'start' || turn.heard === 'start' ? 'start' : 'other',
    id: turn.id ?? report.turn,
    conversation: report.conversation ?? turn.conversation,
  };
  if (report.event === 'stop') {
    const repeated = turn.phase === 'stopped' && !report.revises;
    return repeated ? heard : { ...heard, phase: 'stopped', answer: report.answer };
  }
  if (!isFirst && (!isOpen(turn) || report.event === 'start')) return heard;
  return { ...heard, phase: report.event === 'blocked' ? 'blocked' : 'running' };
}

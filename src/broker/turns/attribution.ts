// Which turn a report is about. Where in doubt, an answer is lost before it is given to a later turn.
import type { Report } from '../../kinds/hooks';
import { fingerprint, isOpen, type Ledger, type Turn } from './turn';

/** `new`: a turn whose submit we did not see. `none`: the report is dropped. */
export type Owner = Turn | 'new' | 'none';

export function ownerOf(ledger: Ledger, report: Report): Owner {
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
  // A tool that is heard of after the stop is late, and opening a turn would withdraw the answer.
  return event === 'tool' && turn === undefined ? 'none' : 'new';
}

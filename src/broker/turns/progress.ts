// What the ledger and the screen, taken together, say about an agent. Pure.
import type { Activity, Status } from '../../protocol/agent';
import { isOpen, type Turn } from './turn';

/** An agent's screen can look idle for a frame or two between a tool and the next request. */
const FLICKER_MS = 300;
/** Of any other program we know only that its output has paused. */
const QUIET_MS = 1000;
/** A stop comes from a process of its own, which a busy machine is slow to start. */
const STOP_GRACE_MS = 2000;
/** An agent can take seconds to show its first turn. */
const UNSHOWN_MS = 5000;

/** An agent says that it is blocked before it draws the dialog: Codex, by up to a second. */
export const DIALOG_DUE_MS = 2500;

/** Claude Code ignores a key that comes on the heels of its dialog. */
export const DIALOG_GUARD_MS = 500;

/** A dialog that a person has just answered takes a moment to go, and seconds in a busy agent. */
export const ANSWERED_MS = { agent: 8000, other: 750 };

/** Until its first prompt, an agent may show this much work of its own, such as starting servers. */
export const START_UP_MS = 30_000;

export interface Situation {
  /** The turn of the latest prompt. */
  turn?: Turn;
  activity: Activity;
  /** It says that it is blocked, but a key pressed now would miss the dialog. */
  dialogIsDue: boolean;
  background: boolean;
  isAgent: boolean;
  /** It has our hooks, or has reported a turn by itself. */
  reports: boolean;
  /** It states its activity in OSC 7501. */
  statesActivity: boolean;
  /** The screen has been working or blocked since it last came to rest. */
  sawWork: boolean;
  /** A shell's command reported the turn, ran on, and has ended. */
  reporterLeft: boolean;
  /** A turn has ended, and nobody has looked. */
  unseen: boolean;
}

/** How long nothing must happen for the screen to count as settled. Never, if undefined. */
export function patienceMs(now: Situation): number | undefined {
  if (now.activity !== 'idle') return undefined;
  const { turn } = now;
  if (!turn || !isOpen(turn)) return now.isAgent ? FLICKER_MS : QUIET_MS;
  if (now.sawWork && (now.isAgent || now.statesActivity || now.reporterLeft)) {
    return now.reports ? STOP_GRACE_MS : FLICKER_MS;
  }
  // A person's Enter often runs a command of the agent's, which starts no turn.
  if (now.isAgent) return turn.exact || turn.heard !== 'nothing' ? UNSHOWN_MS : STOP_GRACE_MS;
  // Unless it states its activity, such a screen says nothing about a turn that was reported.
  if (turn.heard !== 'nothing') return now.statesActivity ? UNSHOWN_MS : undefined;
  return now.reports ? UNSHOWN_MS : QUIET_MS;
}

/** Whether the screen's settling ends a turn that the person should hear of. */
export function endsTurn({ turn, sawWork, isAgent, reports }: Situation): boolean {
  if (turn && isOpen(turn)) return turn.heard !== 'nothing' || (isAgent && sawWork);
  return isAgent && sawWork && !reports;
}

export function statusOf(now: Situation): Status {
  const { turn, activity } = now;
  if (activity === 'blocked') return now.dialogIsDue ? 'working' : 'blocked';
  if (now.isAgent && activity === 'working') return 'working';
  if (turn?.phase === 'blocked') return 'blocked';
  const isSent = now.isAgent && turn?.phase === 'submitted' && turn.message !== undefined;
  if (isSent || endsTurn(now) || now.background) return 'working';
  return now.unseen ? 'done' : activity;
}

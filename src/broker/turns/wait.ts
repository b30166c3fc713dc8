import { AgentsError } from '../../protocol/errors';
import type { Request, Response } from '../../protocol/routes';
import type { Agent } from '../agent';
import { screenText } from '../screen-text';
import { isOpen, type Turn } from './turn';

type Outcome = Response<'wait'>['outcome'];

/** A queued message is about to be the latest prompt, with nobody doing anything. */
function promptIsDue({ courier, reader, source, turns }: Agent): boolean {
  if (!source || turns.status === 'blocked') return false;
  const { kind, reading } = reader.current;
  const isFinishing = kind.isAgent && reading.activity === 'working' && !reading.background;
  return courier.busy || (isFinishing && courier.queue.length > 0);
}

/** The outcome, or how long until time alone could bring one. */
function outcomeOf(agent: Agent, turn: Turn | undefined, isOwn: boolean): Outcome | number {
  const { turns, source, reader } = agent;
  if (turn && !isOpen(turn) && (turn.heard !== 'nothing' || turn.stated)) {
    // A user's own stop hook can send the agent back to work, and the answer is then revised.
    const { activity, background } = reader.current.reading;
    const goesOn = turns.hasHooks && activity === 'working' && !background;
    return goesOn && turn === turns.latest ? Infinity : 'done';
  }
  if (isOwn && turn && !isOpen(turn)) return 'quiet';
  if (!source) return 'exited';
  if (turns.status === 'blocked') {
    const left = turns.answeredUntil - performance.now();
    return left > 0 ? left : 'blocked';
  }
  // A screen that is not being kept up to date is still for another reason.
  const isStale = agent.status === 'unreachable' || source.condition.settling;
  if (isStale || (turn && isOpen(turn))) return Infinity;
  return turns.settlesInMs > 0 ? turns.settlesInMs : 'quiet';
}

/** Waits for the turn of a message, or for that of whichever prompt is the latest. */
export function waitForTurn(
  agent: Agent,
  { message, queued, timeoutMs }: Omit<Request<'wait'>, 'agent'>,
  signal: AbortSignal,
): Promise<Response<'wait'>> {
  const { turns, courier } = agent;
  const isOwn = message !== undefined;
  const find = () => (isOwn ? turns.turnOf(message) : turns.latest);
  if (isOwn && !find()) {
    throw new AgentsError('failed', `${agent.address} has no recent turn for message ${message}`);
  }
  const deadline = performance.now() + timeoutMs;

  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const finish = (outcome: Outcome) => {
      clearTimeout(timer);
      turns.off('change', check);
      courier.off('change', check);
      agent.off('change', check).off('doubt', check).off('dispose', disposed);
      signal.removeEventListener('abort', abandoned);
      const turn = find();
      const answer = outcome === 'done' ? (turn?.answer ?? null) : null;
      // Whoever sent the prompt has now read its answer.
      if (isOwn && outcome === 'done' && turn === turns.latest) turns.markSeen();
      const exitCode = agent.record.exit?.code ?? null;
      screenText(agent.screen).then(
        (screen) => resolve({ outcome, answer, screen, exitCode }),
        reject,
      );
    };
    const disposed = () => finish('exited');
    const abandoned = () => finish('timeout');
    const check = () => {
      const isEarly = queued && !isOwn && promptIsDue(agent);
      const outcome = isEarly ? Infinity : outcomeOf(agent, find(), isOwn);
      const left = deadline - performance.now();
      if (typeof outcome === 'string') return finish(outcome);
      if (left <= 0) return finish(turns.status === 'blocked' ? 'blocked' : 'timeout');
      clearTimeout(timer);
      timer = setTimeout(check, Math.min(outcome, left));
    };
    turns.on('change', check);
    courier.on('change', check);
    agent.on('change', check).on('doubt', check).on('dispose', disposed);
    signal.addEventListener('abort', abandoned);
    check();
  });
}

// The parts of the state that leave it: for the list of agents, and for the store.
import type { AgentInfo } from '../protocol/agent';
import { firstLine } from '../protocol/text';
import { holdOf } from './gate';
import type { TurnRecord } from './ledger';
import { questionOf } from './question';
import { exitOf, type AgentState } from './state';
import { failureOf, isUnseen, latestTurn, statusOf } from './status';

const latestListed = ({ turns }: AgentState) => turns.ledger.turns.findLast(({ listed }) => listed);

/** The first line of the latest prompt. A shell's command leaves it as it was. */
function taskOf(state: AgentState): string | null {
  const turn = latestListed(state);
  return turn ? firstLine(turn.text ?? '') : state.turns.task;
}

export function summaryOf(state: AgentState, now: number) {
  const { look, queue, turns } = state;
  const hold = holdOf(state, now);
  const paused = queue.filter((message) => message.paused).length;
  const isBlocked = statusOf(state, now) === 'blocked';
  const failure = failureOf(state);
  return {
    kind: look.kind.name,
    composer: look.reading.composer,
    hold: hold ? { reason: hold.reason, escalated: hold.escalated } : null,
    task: taskOf(state),
    summary: firstLine(latestTurn(state)?.answer ?? ''),
    question: questionOf(state),
    failure: failure ?? null,
    needsYou: isBlocked || paused > 0 || !!hold?.escalated || isUnseen(state, now),
    paused,
    turns: turns.count,
    usage: turns.usage,
  } satisfies Partial<AgentInfo>;
}

function turnRecordOf(state: AgentState): TurnRecord | undefined {
  const { count, unseen } = state.turns;
  const { message, text, from, listed } = latestListed(state) ?? {};
  const isOpen = listed && listed.endedAt === undefined;
  const open = isOpen ? { startedAt: listed.startedAt, message, text, from } : undefined;
  const failure = latestTurn(state)?.failure;
  return count > 0 ? { count, task: taskOf(state), failure, unseen, open } : undefined;
}

/** What has to outlive this instance. */
export function rememberedOf(state: AgentState) {
  const { ledger, usage } = state.turns;
  const id = ledger.conversation;
  return {
    answer: latestTurn(state)?.answer ?? null,
    lastAgentKind: state.launch.lastAgent,
    exit: exitOf(state) ?? null,
    turns: turnRecordOf(state),
    usage,
    conversation: id === undefined ? undefined : { id, kind: state.look.kind.name },
  };
}

const hasText = ({ input }: AgentState) => input.written === 'unseen' || input.written === 'shown';

/**
 * Whether a key or a look has changed only details, such as the text of a draft. Most do, and then
 * neither the list nor a wait has to be worked out again.
 */
export function differsInDetailOnly(before: AgentState, after: AgentState): boolean {
  const [was, is] = [before.look, after.look];
  return (
    after.queue.length === 0 &&
    !before.borrowed &&
    was.pid === is.pid &&
    was.kind.name === is.kind.name &&
    was.statesActivity === is.statesActivity &&
    was.reading.composer === is.reading.composer &&
    was.reading.background === is.reading.background &&
    before.turns.activity === after.turns.activity &&
    before.turns.sawWork === after.turns.sawWork &&
    before.turns.unseen === after.turns.unseen &&
    before.turns.ledger === after.turns.ledger &&
    before.questions.open === after.questions.open &&
    before.notices === after.notices &&
    (before.input.written === after.input.written || (hasText(before) && hasText(after)))
  );
}

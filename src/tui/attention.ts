import { formatAddress } from '../protocol/address';
import type { AgentInfo } from '../protocol/agent';
import type { Session } from './session';
import { notification } from './tty/desktop';

/** Why an agent needs the person, the most pressing first. */
const NEEDS = ['blocked', 'held', 'done'] as const;
type Need = (typeof NEEDS)[number];

function needOf({ status, hold }: AgentInfo): Need | undefined {
  if (status === 'blocked') return 'blocked';
  if (hold?.escalated && status !== 'unreachable') return 'held';
  return status === 'done' ? 'done' : undefined;
}

/** Blocked first, and within each need the one that has waited longest. */
export function needingAttention(agents: AgentInfo[]): AgentInfo[] {
  const rank = (agent: AgentInfo) => NEEDS.findIndex((need) => need === needOf(agent));
  return agents.filter(needOf).sort((a, b) => rank(a) - rank(b) || a.since - b.since);
}

export function focusNextInNeed(session: Session): void {
  const queue = needingAttention(session.board.agents);
  const next = queue[queue.findIndex((agent) => agent === session.board.focused) + 1] ?? queue[0];
  if (next) session.board.focus(next.id);
  else session.say('no agent needs you');
}

function describe(agent: AgentInfo, need: Need): string {
  const name = formatAddress(agent);
  return need === 'held'
    ? `a message to ${name} is still held: ${agent.hold?.reason}`
    : `${name} is ${need}`;
}

/** `done` lasts until the person has the pane before them. */
export function markSeen(session: Session): void {
  let reported: AgentInfo | undefined;
  session.on('change', () => {
    const agent = session.attended ? session.board.focused : undefined;
    if (agent?.status !== 'done' || (agent.id === reported?.id && agent.since === reported.since))
      return;
    reported = agent;
    const request = { agent: { instance: agent.instance } };
    session.attempt(session.live.brokerOf(agent).call('seen', request, { signal: session.signal }));
  });
}

/** Notifies once for each need that arises out of the person's sight. */
export function watchAttention(session: Session): void {
  let known = new Map<string, Need | undefined>();
  session.on('change', () => {
    const { board, attended, tty, settings } = session;
    const before = known;
    // An outage hides a need, but is not the end of it.
    const current = (agent: AgentInfo) =>
      agent.status === 'unreachable' ? before.get(agent.id) : needOf(agent);
    known = new Map(board.agents.map((agent) => [agent.id, current(agent)]));
    for (const agent of board.agents) {
      const need = known.get(agent.id);
      const inSight = attended && agent === board.focused;
      if (!need || !before.has(agent.id) || need === before.get(agent.id) || inSight) continue;
      tty.write(notification(settings.config.notifications, describe(agent, need)));
    }
  });
}

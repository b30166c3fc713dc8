import { formatAddress } from '../protocol/address';
import type { AgentInfo } from '../protocol/agent';
import type { Needs } from './context';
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

export function focusNextInNeed(ui: Needs<'board'>): void {
  const queue = needingAttention(ui.board.agents);
  const next = queue[queue.findIndex((agent) => agent === ui.board.focused) + 1] ?? queue[0];
  if (next) ui.board.focus(next.id);
  else ui.say('no agent needs you');
}

function describe(agent: AgentInfo, need: Need): string {
  const name = formatAddress(agent);
  return need === 'held'
    ? `a message to ${name} is still held: ${agent.hold?.reason}`
    : `${name} is ${need}`;
}

/** `done` lasts until the person has the pane before them. */
export function markSeen(ui: Needs<'events' | 'board' | 'live' | 'attended'>): void {
  let reported: AgentInfo | undefined;
  ui.events.on('change', () => {
    const agent = ui.attended ? ui.board.focused : undefined;
    if (agent?.status !== 'done' || (agent.id === reported?.id && agent.since === reported.since))
      return;
    reported = agent;
    const request = { agent: { instance: agent.instance } };
    ui.attempt(ui.live.brokerOf(agent).call('seen', request, { signal: ui.signal }));
  });
}

/** Notifies once for each need that arises out of the person's sight. */
export function watchAttention(ui: Needs<'events' | 'board' | 'tty' | 'attended'>): void {
  let known = new Map<string, Need | undefined>();
  ui.events.on('change', () => {
    const { board, attended, tty, settings } = ui;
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

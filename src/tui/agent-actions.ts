import { resumeAgent, wasLost } from '../client/resume-agents';
import { removeAgent } from '../client/worktrees';
import { LOCAL_HOST, formatAddress } from '../protocol/address';
import type { AgentInfo } from '../protocol/agent';
import { counted } from '../protocol/text';
import { SerialQueue } from '../system/serial-queue';
import type { Needs } from './context';
import { Confirm } from './dialogs/small-dialogs';
import { reconnect } from './hosts';
// The actions that ask something of a broker.

export function reattach(ui: Needs<'live' | 'board' | 'panes' | 'tty'>): void {
  const agent = ui.board.focused;
  if (reconnect(ui) || !agent) return;
  if (wasLost(agent) || agent.status === 'exited') {
    return ui.attempt(resume(ui, agent, { named: true, attach: true }));
  }
  ui.panes.attached.attach(agent);
  ui.panes.focused?.relink();
}

export function killOrRemove(ui: Needs<'live'>, agent: AgentInfo): void {
  const broker = ui.live.brokerOf(agent);
  const address = formatAddress(agent);
  // By instance, so that the answer cannot reach a process that started after the question.
  const request = { agent: { instance: agent.instance } };
  const kill = () => ui.attempt(broker.call('kill', request));
  const remove = () =>
    ui.attempt(
      removeAgent({ broker, ...request }, {}).then(({ note }) => note && ui.say(note, 'warning')),
    );

  if (agent.status === 'exited') remove();
  else if (agent.status === 'gone') {
    ui.open(
      new Confirm(ui, {
        title: `Remove ${address}?`,
        text: 'It can no longer be resumed then.',
        yes: remove,
      }),
    );
  } else {
    const text = 'Its processes end. Its screen stays until you remove it.';
    ui.open(new Confirm(ui, { title: `Kill ${address}?`, text, yes: kill }));
  }
}

/** Lets the messages go that a failure has paused. */
export function continuePaused(ui: Needs<'live'>, agent: AgentInfo): void {
  const { live } = ui;
  const address = formatAddress(agent);
  if (!agent.paused) return ui.say(`no message to ${address} is paused`);
  const asked = live.brokerOf(agent).call('continue', { agent: { id: agent.id } });
  ui.attempt(
    asked.then(() => ui.say(`continued ${counted(agent.paused, 'message')} to ${address}`, 'good')),
  );
}

/** `attach` lets the pane type into the process that comes of it. */
export async function resume(
  ui: Needs<'live' | 'panes'>,
  agent: AgentInfo,
  how: { named: boolean; attach: boolean },
): Promise<void> {
  const { live, panes, signal } = ui;
  if (signal.aborted) return;
  // The new process may be announced before the request is answered.
  if (how.attach) panes.attached.follow(agent);
  try {
    const located = { broker: live.brokerOf(agent), agent: { id: agent.id } };
    const { outcome } = await resumeAgent(located, agent.host, { named: how.named }, signal);
    if (outcome === 'left') panes.attached.settle(agent);
  } catch (error) {
    panes.attached.settle(agent);
    throw error;
  }
}

/**
 * Resumes, one after another, the agents that are gone when the TUI opens or when their host
 * returns. Panes that were showing the old process wait for the person to attach.
 */
export function resumeLostAgents(ui: Needs<'events' | 'tabs' | 'live' | 'panes'>): void {
  const { tabs, settings, live } = ui;
  /** The agents that could be reached at the last change, and those that ever could. */
  let reachable = new Set<string>();
  let met = new Set<string>();
  let opening = true;
  const queue = new SerialQueue();

  ui.events.on('change', () => {
    const here = tabs.agents.filter((agent) => agent.status !== 'unreachable' || agent.survivor);
    for (const agent of here) {
      const returned = !reachable.has(agent.id) && (opening || agent.host !== LOCAL_HOST);
      if (!returned || !wasLost(agent) || !settings.config.auto_resume) continue;
      // An open TUI does not undo a `broker stop`.
      if (met.has(agent.id) && live.host(agent.host)?.stopped) continue;
      const how = { named: false, attach: !met.has(agent.id) };
      // The broker writes a failure into that pane's border, and the rest go on.
      queue.run(() => resume(ui, agent, how)).catch(() => {});
    }
    reachable = new Set(here.map(({ id }) => id));
    met = new Set(tabs.agents.map(({ id }) => id).filter((id) => met.has(id) || reachable.has(id)));
    opening = false;
  });
}

// The actions that ask something of a broker.
import { wasLost } from '../client/resume-agents';
import { type SpawnOptions, spawnAgent } from '../client/spawn-agent';
import { formatAddress } from '../protocol/address';
import type { AgentInfo } from '../protocol/agent';
import { Confirm } from './dialogs/confirm';
import { reconnect } from './hosts';
import { resume } from './resume';
import type { Session } from './session';

export function reattach(session: Session): void {
  const agent = session.board.focused;
  if (reconnect(session) || !agent) return;
  if (wasLost(agent) || agent.status === 'exited') {
    return session.attempt(resume(session, agent, { named: true, attach: true }));
  }
  session.panes.pins.pin(agent);
  session.panes.focused?.relink();
}

export function killOrRemove(session: Session, agent: AgentInfo): void {
  const broker = session.live.brokerOf(agent);
  const address = formatAddress(agent);
  // By instance, so that the answer cannot reach a process that started after the question.
  const request = { agent: { instance: agent.instance } };
  const { signal } = session;
  const kill = () => session.attempt(broker.call('kill', request, { signal }));
  const remove = () =>
    session.attempt(
      broker
        .call('remove', request, { signal })
        .then(({ note }) => note && session.say(note, 'warning')),
    );

  if (agent.status === 'exited') remove();
  else if (agent.status === 'gone') {
    session.open(
      new Confirm(session, {
        title: `Remove ${address}?`,
        text: 'It can no longer be resumed then.',
        yes: remove,
      }),
    );
  } else {
    const text = 'Its processes end. Its screen stays until you remove it.';
    session.open(new Confirm(session, { title: `Kill ${address}?`, text, yes: kill }));
  }
}

/** Starts an agent and gives it the focus. */
export async function startAgent(
  session: Session,
  address: string,
  options: SpawnOptions,
): Promise<AgentInfo> {
  const { live, board, panes, scope } = session;
  const agent = await spawnAgent(live.fleet, address, options);
  scope.add(agent);
  panes.pins.pin(agent);
  board.focusWhenHere(agent.id);
  session.changed();
  return agent;
}

// The actions that ask something of a broker.
import { once } from 'node:events';
import { wasLost } from '../client/resume-agents';
import { type SpawnOptions, spawnAgent } from '../client/spawn-agent';
import { formatAddress } from '../protocol/address';
import type { AgentInfo } from '../protocol/agent';
import { Confirm } from './dialogs/confirm';
import type { Dialog } from './dialogs/dialog';
import { reconnect } from './hosts';
import { resume } from './resume';
import type { Session } from './session';

/** A broker announces a new agent about when it answers the spawn. */
const ANNOUNCED_MS = 5000;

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

/**
 * Starts an agent, and closes the dialog that asked for it once it has a pane. It gets the focus
 * only if that dialog was still open: by now the person may be typing somewhere else.
 */
export async function startAgent(
  session: Session,
  address: string,
  options: SpawnOptions,
  asker: Dialog,
): Promise<void> {
  const { live, board, panes, scope } = session;
  const agent = await spawnAgent(live.fleet, address, options);
  scope.add(agent);
  panes.pins.pin(agent);
  const signal = AbortSignal.any([session.signal, AbortSignal.timeout(ANNOUNCED_MS)]);
  while (!signal.aborted && !live.agents.some(({ id }) => id === agent.id)) {
    await once(live, 'change', { signal }).catch(() => {});
  }
  session.changed();
  if (asker === (session.dialog ?? session.welcome)) {
    session.closeDialog();
    board.focus(agent.id);
  } else if (board.focused?.id !== agent.id) session.say(`started ${address}`, 'good');
}

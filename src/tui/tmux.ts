// What the TUI offers for the agents that already run in tmux.
import { freeName } from '../client/names';
import { callerEnvFor } from '../client/spawn-agent';
import { tmuxHost } from '../client/tmux';
import { formatAddress, LOCAL_HOST } from '../protocol/address';
import type { AgentInfo } from '../protocol/agent';
import type { Needs } from './context';
import { Confirm } from './dialogs/small-dialogs';

/** It has to end, and then to start. */
const MOVE_TIMEOUT_MS = 120_000;

export interface TmuxOffer {
  label: string;
  accept(): Promise<unknown>;
}

/** An offer to add the default tmux server, if it has coding agents and is no host yet. */
export async function tmuxOffer({ live, signal }: Needs<'live'>): Promise<TmuxOffer | undefined> {
  const { local } = live.fleet;
  const host = tmuxHost(
    freeName(
      'tmux',
      live.hosts.map(({ name }) => name),
    ),
    'default',
  );
  if (live.hosts.some(({ target }) => target === host.target)) return undefined;
  const { count } = await local.call('countTmuxAgents', host, { signal });
  if (count === 0) return undefined;
  return {
    label: `to show the ${count === 1 ? 'agent that runs' : `${count} agents that run`} in tmux`,
    accept: () => local.call('addHost', host, { signal }),
  };
}

/** Asks only once the broker has found nothing against it. */
export async function moveOver(ui: Needs<'live'>, agent: AgentInfo): Promise<void> {
  const request = { agent: { instance: agent.instance }, callerEnv: callerEnvFor(LOCAL_HOST) };
  const broker = ui.live.brokerOf(agent);
  if (broker !== ui.live.fleet.local) return ui.say('only an agent in a pane of tmux can be moved');
  await broker.call('move', { ...request, check: true }, { signal: ui.signal });
  const address = formatAddress(agent);
  const move = async () => {
    ui.say(`moving ${address}`);
    const moved = await broker.call('move', request, { timeoutMs: MOVE_TIMEOUT_MS });
    ui.say(`${address} is now ${moved.name}`, 'good');
  };
  const text = `${agent.kind} ends in tmux, and goes on here in the same conversation. Whatever it runs in the background ends too.`;
  ui.open(new Confirm(ui, { title: `Move ${address} over?`, text, yes: () => ui.attempt(move()) }));
}

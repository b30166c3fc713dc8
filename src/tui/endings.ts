// What ends a session, other than a detach.
import { constants } from 'node:os';
import { formatAddress } from '../protocol/address';
import { AgentsError } from '../protocol/errors';
import { isRunning } from '../protocol/status';
import type { Ending, Needs } from './context';

const SIGNALS = ['SIGTERM', 'SIGINT', 'SIGQUIT'] as const;
/** How long `attach` stays for a box: enough for a laptop that has woken to find its network. */
const OUTAGE_MS = 30_000;

export function watchProcess(ui: Needs<'tty' | 'end'>, leave: () => Promise<unknown>): void {
  // The terminal is gone, so there is nothing to restore, and nobody to tell that drawing fails.
  const hangUp = () => {
    process.removeAllListeners('uncaughtException').on('uncaughtException', () => {});
    void leave().finally(() => process.exit());
  };
  process.on('SIGHUP', hangUp);
  process.stdin.on('end', hangUp).on('error', hangUp);
  process.on('uncaughtException', (error) => ui.end({ error }));
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      // Ctrl+C at a prompt of ssh's is for ssh.
      if (signal === 'SIGINT' && ui.tty.lent) return;
      process.exitCode = 128 + constants.signals[signal];
      ui.end();
    });
  }
}

export function watchBroker(ui: Needs<'events' | 'live' | 'end'>): void {
  ui.events.on('change', () => {
    if (!ui.live.deserted) return;
    const hint = 'Run "agents" to start it again and resume its agents.';
    ui.end({ error: new AgentsError('unreachable', 'the broker is gone', hint) });
  });
}

/** `attach` has one agent, and ends with it or with the last try to reach it. */
export function watchOnlyAgent(
  ui: Needs<'events' | 'live' | 'panes' | 'options' | 'end'>,
  address: string,
): void {
  let seen: 'not yet' | 'stopped' | 'running' = 'not yet';
  const failure = (cause: string): Ending => ({
    error: new AgentsError(
      'unreachable',
      `lost ${address}: ${cause}`,
      'See "agents ls", and attach again.',
    ),
  });

  let outage: NodeJS.Timeout | undefined;

  function ending(): Ending | undefined {
    const pane = ui.panes.focused;
    const host = pane && ui.live.host(pane.agent.host);
    const away = host?.linked === false ? host : undefined;
    if (away?.state === 'unreachable') {
      outage ??= setTimeout(() => ui.end(failure(`${away.reason}`)), OUTAGE_MS).unref();
    } else {
      clearTimeout(outage);
      outage = undefined;
    }
    if (away) return undefined;
    if (!pane) return seen === 'not yet' ? undefined : failure('it was removed');
    const { agent, input, output } = pane;
    if (seen === 'running' && agent.status === 'exited' && !ui.panes.attached.isFollowing(agent)) {
      const code = agent.exitCode === null ? '' : ` with code ${agent.exitCode}`;
      return { farewell: `${formatAddress(agent)} exited${code}` };
    }
    if (seen === 'running' && pane.role === 'watch' && !ui.options.view)
      return failure('it is now another process');
    if (seen === 'running' && agent.status === 'gone') return failure('its broker has ended');
    if (isRunning(agent.status)) seen = 'running';
    else if (seen === 'not yet') seen = 'stopped';
    for (const state of [input?.link.state, output.link.state]) {
      if (state && 'reason' in state) return failure(state.reason);
    }
    return undefined;
  }

  ui.events.on('change', () => {
    const end = ending();
    if (end) ui.end(end);
  });
}

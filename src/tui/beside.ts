// A shell, or one of the person's commands, in a part of the focused agent's pane.
import { readScreen } from '../client/read-screen';
import { LOCAL_HOST, formatAddress } from '../protocol/address';
import type { AgentInfo } from '../protocol/agent';
import { codeOf } from '../protocol/errors';
import type { Key } from '../terminal/input/events';
import type { Needs } from './context';
import type { Dialog } from './dialogs/dialog';
import type { Split } from './layout/splits';
import { nameFor, programsOn } from './programs';
import { type Starter, TypedAhead, startAgent } from './starting';

/** A host lists its coding agents, and then the person's shell before any other. */
const SHELL = /^((a|ba|c|da|fi|k|mk|tc|z)?sh|nu|elvish|xonsh|pwsh)$/;

async function shellOn({ live }: Starter, host: string): Promise<string> {
  if (host === LOCAL_HOST) return process.env.SHELL || 'sh';
  return (await programsOn(live.fleet, host)).find((program) => SHELL.test(program)) ?? 'sh';
}

export function openBeside(
  ui: Starter,
  agent: AgentInfo,
  side: Split['side'],
  program?: { name: string; command: string[] },
): void {
  const { live, tabs } = ui;
  const [host, cwd] = [live.hostBeside(agent), agent.cwd];
  const stem = tabs.isSplit(agent) ? agent.name.replace(/-\w+(-\d+)?$/, '') : agent.name;
  const address = {
    name: nameFor(`${stem.slice(0, 40)}-${program?.name ?? 'sh'}`, live.agents),
    host,
  };
  // What is typed from now on is for the new pane, and must not reach the agent.
  const typed = new TypedAhead();
  const take = (input: Key | string) => typed.add(input);
  const asker: Dialog = { cols: 0, key: take, paste: take, render: () => undefined };
  ui.open(asker);

  const start = async () => {
    const command = program?.command ?? [await shellOn(ui, host)];
    const options = { command, cwd };
    await startAgent(ui, {
      address: formatAddress(address),
      options,
      asker,
      typed,
      takesKeys: true,
    });
  };
  const opened = tabs.split(address, agent, side, start);
  ui.attempt(opened.finally(() => ui.dialog === asker && ui.closeDialog()));
}

/** What was opened beside an agent closes when it exits. If it was no shell and failed, its last line is said. */
export function closeExitedSplits(ui: Needs<'events' | 'tabs' | 'live'>): void {
  const { tabs, live, signal } = ui;
  let closing = new Set<string>();

  async function close(agent: AgentInfo): Promise<void> {
    const located = { broker: live.brokerOf(agent), agent: { instance: agent.instance } };
    const failed = agent.exitCode && !(agent.command.length === 1 && agent.kind === 'shell');
    const screen = failed ? await readScreen(located, {}) : '';
    await located.broker.call('remove', { agent: located.agent }, { signal });
    const last = screen.trim().split('\n').at(-1);
    if (failed)
      ui.say(`${agent.name} exited with code ${agent.exitCode}${last && `: ${last}`}`, 'bad');
  }

  ui.events.on('change', () => {
    const exited = tabs.agents.filter(
      (agent) => agent.status === 'exited' && tabs.isSplit(agent) && !tabs.isStarting(agent),
    );
    const fresh = exited.filter(({ instance }) => !closing.has(instance));
    closing = new Set(exited.map(({ instance }) => instance));
    for (const agent of fresh) {
      // Another TUI may have been quicker.
      ui.attempt(
        close(agent).catch((error: unknown) => {
          if (codeOf(error) !== 'not_found') throw error;
        }),
      );
    }
  });
}

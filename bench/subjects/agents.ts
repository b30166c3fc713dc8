import { fileURLToPath } from 'node:url';
import type { Subject } from './subject';

export const AGENTS = [
  process.execPath,
  fileURLToPath(new URL('../../bin/agents.js', import.meta.url)),
];

export const agents: Subject = {
  name: 'agents',
  version: [...AGENTS, '--version'],
  async start(workspace, commands) {
    workspace.defer(() => workspace.run([...AGENTS, 'broker', 'stop']));
    for (const [index, command] of commands.entries()) {
      await workspace.run([...AGENTS, 'spawn', `pane${index}`, '--', ...command]);
    }
    return [...AGENTS, 'tui'];
  },
  serverPid: async (workspace) =>
    JSON.parse(await workspace.run([...AGENTS, 'broker', 'status', '--json'])).pid,
};

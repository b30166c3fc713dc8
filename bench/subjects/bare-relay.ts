import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Subject } from './subject';

const SCRIPT = fileURLToPath(new URL('../bare-relay.js', import.meta.url));

/** One pane, with no emulator, protocol or drawing. */
export const bareRelay: Subject = {
  name: 'bare relay',
  version: [process.execPath, '--version'],
  async start(workspace, [command]) {
    const socket = join(workspace.dir, 'relay.sock');
    const options = { env: workspace.env, stdio: 'ignore' } as const;
    const server = spawn(process.execPath, [SCRIPT, socket, ...command], options);
    workspace.defer(() => server.kill());
    return [process.execPath, SCRIPT, socket];
  },
};

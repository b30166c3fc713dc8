import { join } from 'node:path';
import { SIZE } from '../watched-terminal';
import type { Subject } from './subject';

export const tmux: Subject = {
  name: 'tmux',
  version: ['tmux', '-V'],
  async start(workspace, [first, ...others]) {
    const config = workspace.file('tmux.conf', 'set -g history-limit 10000\n');
    const program = ['tmux', '-S', join(workspace.dir, 'tmux.sock'), '-f', config];
    const run = (...args: string[]) => workspace.run([...program, ...args]);
    await run('new-session', '-d', '-x', `${SIZE.cols}`, '-y', `${SIZE.rows}`, ...first);
    workspace.defer(() => run('kill-server'));
    for (const command of others)
      await run('split-window', ...command, ';', 'select-layout', 'tiled');
    await run('select-pane', '-t', '0');
    return [...program, 'attach'];
  },
};

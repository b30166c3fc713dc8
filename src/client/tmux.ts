// Where a tmux server is, as the person's own shell would find it.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { findProgram } from '../config/find-program';
import { AgentsError } from '../protocol/errors';
import type { TmuxHost } from '../protocol/host';

/** `socket` is a path, or a name as for `tmux -L`. The name of tmux's usual server is `default`. */
export function tmuxHost(name: string, socket: string, env = process.env): TmuxHost {
  const program = findProgram('tmux', env.PATH);
  if (!program)
    throw new AgentsError('failed', 'tmux is not on the PATH', 'Install tmux 3.2 or later.');
  const isPath = socket.includes('/') || (socket !== 'default' && existsSync(socket));
  const folder = isPath ? '.' : resolve(env.TMUX_TMPDIR || '/tmp', `tmux-${process.getuid?.()}`);
  return { type: 'tmux', name, target: resolve(folder, socket), program };
}

import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** A socket's path holds 103 bytes on macOS. The rest is room for the sockets beside ours. */
const MAX_RUNTIME_FOLDER_BYTES = 80;

/** Where one broker and its clients keep their files. */
export interface Home {
  /** The store and the log. */
  state: string;
  configFile: string;
  /** The socket and other files that last only as long as the broker. Private to the user. */
  runtime: string;
  socket: string;
  log: string;
}

export function findHome(env: NodeJS.ProcessEnv = process.env): Home {
  const own = env.AGENTS_HOME ? resolve(env.AGENTS_HOME) : undefined;
  const user = env.HOME || homedir();
  const state = own ?? join(env.XDG_STATE_HOME || join(user, '.local/state'), 'agents');
  const config = own ?? join(env.XDG_CONFIG_HOME || join(user, '.config'), 'agents');
  const runtime = runtimeFolder(state);
  return {
    state,
    configFile: join(config, 'config.toml'),
    runtime,
    socket: join(runtime, 'broker.sock'),
    log: join(state, 'broker.log'),
  };
}

/**
 * Depends on the state folder alone. XDG_RUNTIME_DIR and TMPDIR differ between a login, cron and
 * systemd, which would give one home two brokers, and the first is deleted at logout.
 */
function runtimeFolder(state: string): string {
  const inside = join(state, 'run');
  if (Buffer.byteLength(inside) <= MAX_RUNTIME_FOLDER_BYTES) return inside;
  const digest = createHash('sha256').update(state).digest('hex').slice(0, 24);
  return `/tmp/agents-${process.getuid?.()}-${digest}`;
}

import { lstatSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { AgentsError } from '../protocol/errors';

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
  /** There from a `broker stop` until the next start. */
  stopMark: string;
  /** Names the build that the keeper is to try first, and says why the last one did not start. */
  nextBuild: string;
  startFailure: string;
  /** The variables that lead back here, whatever else an agent's environment holds. */
  env: Record<string, string>;
}

export function findHome(env: NodeJS.ProcessEnv = process.env): Home {
  const own = env.AGENTS_HOME ? resolve(env.AGENTS_HOME) : undefined;
  const user = env.HOME || homedir();
  const xdg = (variable: string | undefined, fallback: string) =>
    resolve(variable || join(user, fallback), 'agents');
  const state = own ?? env.AGENTS_STATE_DIR ?? xdg(env.XDG_STATE_HOME, '.local/state');
  const config = own ?? env.AGENTS_CONFIG_DIR ?? xdg(env.XDG_CONFIG_HOME, '.config');
  const runtime = runtimeFolder(state);
  return {
    state,
    configFile: join(config, 'config.toml'),
    runtime,
    socket: join(runtime, 'broker.sock'),
    log: join(state, 'broker.log'),
    stopMark: join(state, 'stopped'),
    nextBuild: join(runtime, 'next-build'),
    startFailure: join(runtime, 'start-failure'),
    env: own ? { AGENTS_HOME: own } : { AGENTS_STATE_DIR: state, AGENTS_CONFIG_DIR: config },
  };
}

/**
 * Depends on the state folder alone. XDG_RUNTIME_DIR and TMPDIR differ between a login, cron and
 * systemd, which would give one home two brokers, and the first is deleted at logout.
 */
function runtimeFolder(state: string): string {
  const inside = join(state, 'run');
  if (Buffer.byteLength(inside) <= MAX_RUNTIME_FOLDER_BYTES) return inside;
  // Loaded only here: it would cost every command several milliseconds.
  const { createHash } = process.getBuiltinModule('node:crypto');
  const digest = createHash('sha256').update(state).digest('hex').slice(0, 24);
  return `/tmp/agents-${process.getuid?.()}-${digest}`;
}

/** The runtime folder can be under /tmp, where somebody else may have made it first. */
export function checkRuntimeOwner({ runtime }: Home): void {
  if (lstatSync(runtime).uid === process.getuid?.()) return;
  throw new AgentsError(
    'failed',
    `${runtime} belongs to another user`,
    'Remove it, or set AGENTS_HOME.',
  );
}

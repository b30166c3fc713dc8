// What a child inherits besides its environment: the umask, resource limits, niceness and, on Linux,
// the allowed CPUs and the OOM score. Agents and git are children of the broker, and not of the shell
// that asked for them, so the client describes its own settings and the broker applies them.
import { getPriority } from 'node:os';
import { askProgramSync } from './child';
import { procFile } from './platform/linux';

/** The description travels in the caller's environment, so it goes just where that goes. */
const VARIABLE = 'AGENTS_CALLER_SETTINGS';

/** Every flag of `ulimit` in dash or bash. The same /bin/sh reads and sets them, so units agree. */
const LIMIT_FLAGS = 'c d e f i l m n p q r s t u v w x';
const DESCRIBE = `umask; for f in ${LIMIT_FLAGS}; do echo; echo $f; ulimit -S -$f; ulimit -H -$f; done; :`;

/** A shell drops these from the environment of what it runs, as dash does bash's exported functions. */
const LOST_IN_A_SHELL = /\W|^\d|^PS[12]$/;

interface Child {
  command: string[];
  env: Record<string, string>;
}

/** By name. A limit is named by its flag, and its value is `SOFT/HARD`. */
type Settings = Record<string, string>;

let own: Settings | undefined;

/** This process's environment, for a broker on this machine to start a child with. */
export function callerEnvironment(): Record<string, string> {
  const settings = { ...ownSettings(), ...openFilesOfParent() };
  const described = Object.entries(settings).map((entry) => entry.join('='));
  return { ...(process.env as Record<string, string>), [VARIABLE]: described.join(' ') };
}

/**
 * What to run so that the child has the settings of the caller whose environment it has. It keeps
 * its pid. A setting that needs a privilege, such as a higher hard limit, gets as near as it may.
 */
export function inheriting<T extends Child>(child: T): T {
  const { [VARIABLE]: described = '', ...env } = child.env;
  const steps = [...described.matchAll(/(\w+)=([\w/,-]+)(?= |$)/g)]
    .filter(([, name = '', value]) => ownSettings()[name] !== value)
    .flatMap(([, name = '', value = '']) => stepFor(name, value) ?? []);
  if (steps.length === 0) return { ...child, env };
  const restored = Object.entries(env)
    .filter(([name]) => LOST_IN_A_SHELL.test(name))
    .map((entry) => entry.join('='));
  // `env` would take such a program for one more variable.
  const restore = restored.length > 0 && !child.command[0]?.includes('=');
  const script = `{ ${steps.join('; ')}; } >/dev/null 2>&1; exec "$@"`;
  const words = restore ? ['/usr/bin/env', '--', ...restored, ...child.command] : child.command;
  return { ...child, env, command: ['/bin/sh', '-c', script, 'sh', ...words] };
}

function stepFor(name: string, value: string): string | undefined {
  if (name === 'umask') return `umask ${value}`;
  if (name === 'nice') return `command -p renice ${value} -p $$`;
  if (name === 'cpus') return `command -p taskset -pc ${value} $$`;
  if (name === 'oom') return `echo ${value} >/proc/$$/oom_score_adj`;
  const [soft, hard] = value.split('/');
  if (!hard || !LIMIT_FLAGS.split(' ').includes(name)) return undefined;
  const highest = `ulimit -S -${name} "$(ulimit -H -${name})"`;
  return `ulimit -${name} ${hard}; ulimit -S -${name} ${soft} || ${highest}`;
}

/** Node has no binding for the limits, so they cost a subprocess, once. */
function ownSettings(): Settings {
  if (own) return own;
  const [umask = '', ...limits] = askProgramSync('/bin/sh', ['-c', DESCRIBE], {}).split('\n\n');
  own = { umask, nice: String(getPriority()) };
  for (const [flag = '', soft, hard] of limits.map((limit) => limit.trim().split('\n')))
    if (hard) own[flag] = `${soft}/${hard}`;
  const cpus = /^Cpus_allowed_list:\s*(\S+)/m.exec(procFile(process.pid, 'status'))?.[1];
  const oom = procFile(process.pid, 'oom_score_adj').trim();
  return Object.assign(own, cpus && { cpus }, oom && { oom });
}

/** Node raises its own soft limit on open files as it starts, so only its parent still has the person's. */
function openFilesOfParent(): Settings {
  const [, soft, hard] =
    /^Max open files +(\d+) +(\d+)/m.exec(procFile(process.ppid, 'limits')) ?? [];
  return hard && ownSettings().n?.endsWith(`/${hard}`) ? { n: `${soft}/${hard}` } : {};
}

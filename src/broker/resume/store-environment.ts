// A coding agent finds its conversations through a few variables, such as CLAUDE_CONFIG_DIR. They are
// stored as they were at its first start, since whoever resumes it may have others.
import type { Kind } from '../../kinds/kind';
import type { Environment } from '../../protocol/routes/agents';
import { platform } from '../../system/platform';
import type { StoreEnvironment } from '../agent-record';
import { withoutLaunchVariables } from '../hooks/launch-variables';

/** Nothing for a program that has no conversations. */
export function storeEnvironmentOf(
  { resume }: Kind,
  env: Environment,
): StoreEnvironment | undefined {
  if (!resume) return undefined;
  const own = withoutLaunchVariables(env);
  const names = ['HOME', ...(resume.storeVariables ?? [])];
  return Object.fromEntries(names.map((name) => [name, own[name] ?? null]));
}

/** Of an agent that was typed into a shell. Nothing where the system does not show its variables. */
export function storeEnvironmentOfProcess(kind: Kind, pid: number): StoreEnvironment | undefined {
  const pairs = platform
    .variablesOf(pid)
    .map((each) => each.split(/=(.*)/s, 2) as [string, string]);
  return pairs.length > 0 ? storeEnvironmentOf(kind, Object.fromEntries(pairs)) : undefined;
}

export function withStoreEnvironment(env: Environment, stored: StoreEnvironment = {}): Environment {
  const merged = Object.entries({ ...withoutLaunchVariables(env), ...stored });
  return Object.fromEntries(merged.filter((entry): entry is [string, string] => entry[1] !== null));
}

/** The words to type before a command in a shell that was started with `env`. */
export function storeEnvironmentPrefix(
  env: NodeJS.ProcessEnv,
  stored: StoreEnvironment = {},
): string[] {
  const differing = Object.entries(stored).filter(([name, value]) => (env[name] ?? null) !== value);
  const unset = differing.flatMap(([name, value]) => (value === null ? ['-u', name] : []));
  const set = differing.flatMap(([name, value]) => (value === null ? [] : `${name}=${value}`));
  return differing.length > 0 ? ['env', ...unset, ...set] : [];
}

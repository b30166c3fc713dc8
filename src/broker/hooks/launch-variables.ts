// An agent that spawns another passes on its environment, in which our variables would be wrong.
import * as z from 'zod';
import type { Environment } from '../../protocol/routes/agents';

/** For each variable that a launch set: that value, and the one before it. */
const Replaced = z.record(z.string(), z.tuple([z.string(), z.string().nullable()]));

/** The folder on a shell's PATH through which the agents that are typed there get their hooks. */
const STAND_INS = /\/launches\/launch-[^/]*\/bin$/;

/** What to add to `env`: our variables, and a note of what they replace. */
export function launchVariables(env: Environment, ours: Environment = {}): Environment {
  if (Object.keys(ours).length === 0) return {};
  const replaced = Object.entries(ours).map(([name, value]) => [name, [value, env[name] ?? null]]);
  return { ...ours, AGENTS_REPLACED: JSON.stringify(Object.fromEntries(replaced)) };
}

/** A variable that somebody has changed since is theirs, and stays. */
export function withoutLaunchVariables({ AGENTS_REPLACED, ...env }: Environment): Environment {
  const replaced = Replaced.parse(JSON.parse(AGENTS_REPLACED || '{}'));
  for (const [name, [ours, before]] of Object.entries(replaced)) {
    if (env[name] !== ours) continue;
    if (before === null) delete env[name];
    else env[name] = before;
  }
  if (env.PATH)
    env.PATH = env.PATH.split(':')
      .filter((it) => !STAND_INS.test(it))
      .join(':');
  return env;
}

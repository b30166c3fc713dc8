import { AgentsError } from '../protocol/errors';
import { claude } from './claude';
import { cline } from './cline';
import { cn } from './cn';
import { codex } from './codex';
import { copilot } from './copilot';
import { crush } from './crush';
import { gemini } from './gemini';
import { invocationsOf, programName, type Invocation } from './invocation';
import { kilo } from './kilo';
import type { Kind, Manifest, UserKinds } from './kind';
import { extended, kindOf } from './manifest';
import { opencode } from './opencode';
import { pi } from './pi';
import { qwen } from './qwen';
import { shell } from './shell';
import { unknown } from './unknown';

export const MANIFESTS = new Map<string, Manifest>(
  Object.entries({ claude, codex, gemini, opencode, kilo, qwen, pi, copilot, cline, crush, cn }),
);

export const BUILT_IN_KINDS: readonly Kind[] = [
  ...Array.from(MANIFESTS, ([name, manifest]) => kindOf(name, manifest)),
  shell,
  unknown,
];

/**
 * A user's kind with all that it inherits. One that has a built-in kind's name extends that, unless
 * it names another. Nothing if it extends what does not exist, or in the end itself.
 */
export function manifestOf(name: string, userKinds: UserKinds): Manifest | undefined {
  const { [name]: own, ...others } = userKinds;
  if (!own || !Object.hasOwn(userKinds, name)) return MANIFESTS.get(name);
  const base = manifestOf(own.extends ?? name, others);
  if (!base && own.extends !== undefined) return undefined;
  return extended(base ?? {}, own);
}

/** Each config's kinds are made once, so that a kind stays the same object while it is in force. */
const kindsByConfig = new WeakMap<UserKinds, Kind[]>();

/** The user's kinds come first, so that one of them can take over a built-in name or command. */
function allKinds(userKinds: UserKinds): Kind[] {
  const kinds = kindsByConfig.get(userKinds) ?? [
    ...Object.keys(userKinds).map((name) => kindOf(name, manifestOf(name, userKinds) ?? {})),
    ...BUILT_IN_KINDS,
  ];
  kindsByConfig.set(userKinds, kinds);
  return kinds;
}

/** One kind for each name. */
export function kindsInForce(userKinds: UserKinds): Kind[] {
  return allKinds(userKinds).filter((kind) => findKind(kind.name, userKinds) === kind);
}

/** The innermost program of a command that some kind recognises. `args` is a tail of `argv`. */
export function recognise(
  argv: readonly string[],
  userKinds: UserKinds,
): (Invocation & { kind: Kind }) | undefined {
  const kinds = allKinds(userKinds);
  for (const invocation of invocationsOf(argv)) {
    const kind = kinds.find((candidate) => candidate.recognises(invocation));
    if (kind) return { ...invocation, kind };
  }
  return undefined;
}

export function kindOfCommand(argv: readonly string[], userKinds: UserKinds): Kind {
  return recognise(argv, userKinds)?.kind ?? unknown;
}

/** The commands that open an agent with hooks. They go into shell code, so only plain names count. */
export function hookedCommands(userKinds: UserKinds): string[] {
  const names = kindsInForce(userKinds).flatMap(
    ({ name, hooks }) => (hooks && manifestOf(name, userKinds)?.command?.map(programName)) || [],
  );
  return [...new Set(names)].filter((name) => /^\w[\w-]*$/.test(name));
}

export function findKind(name: string, userKinds: UserKinds): Kind | undefined {
  return allKinds(userKinds).find((kind) => kind.name === name);
}

export function kindNamed(name: string, userKinds: UserKinds): Kind {
  const kind = findKind(name, userKinds);
  if (kind) return kind;
  const names = kindsInForce(userKinds).map((candidate) => candidate.name);
  throw new AgentsError('usage', `there is no kind "${name}"`, `Use one of: ${names.join(', ')}.`);
}

import { AgentsError } from '../protocol/errors';
import { claude } from './claude';
import { codex } from './codex';
import { gemini } from './gemini';
import { invocationsOf, type Invocation } from './invocation';
import type { Kind, UserKinds } from './kind';
import { opencode } from './opencode';
import { shell } from './shell';
import { unknown } from './unknown';
import { userKind } from './user-kind';

export const BUILT_IN_KINDS: readonly Kind[] = [claude, codex, gemini, opencode, shell, unknown];

/** The user's kinds come first, so that one of them can take over a built-in name or command. */
function allKinds(userKinds: UserKinds): Kind[] {
  const own = Object.entries(userKinds).map(([name, definition]) => userKind(name, definition));
  return [...own, ...BUILT_IN_KINDS];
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

export function findKind(name: string, userKinds: UserKinds): Kind | undefined {
  return allKinds(userKinds).find((kind) => kind.name === name);
}

export function kindNamed(name: string, userKinds: UserKinds): Kind {
  const kind = findKind(name, userKinds);
  if (kind) return kind;
  const names = allKinds(userKinds)
    .map((candidate) => candidate.name)
    .join(', ');
  throw new AgentsError('usage', `there is no kind "${name}"`, `Use one of: ${names}.`);
}

import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { recognise } from '../kinds';
import { invocationsOf } from '../kinds/invocation';
import type { UserKinds } from '../kinds/kind';
import { isInteractive, isShell } from '../kinds/shell/programs';
import { KIB } from '../protocol/limits';
import { splitWords } from '../protocol/split-words';

/** A script that only launches something is far shorter. */
const MAX_SCRIPT_BYTES = 64 * KIB;
/** What may stand between the start of a command and its program. */
const PREAMBLE = /^(\s*(exec|command|if|then|else|do|while|until|and|or|not|!|\w+=\S*)\s+)*/;

function scriptIn(path: string): string {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_SCRIPT_BYTES ? readFileSync(path, 'utf8') : '';
  } catch {
    // It is a script's text, or one of its arguments, and not a path.
    return '';
  }
}

/**
 * The coding agent that a shell's script starts, as in `sh -c 'claude; exec bash'`. Prose is meant
 * for that agent, even if it is not installed, or ends before anybody has seen it.
 */
export function launchedAgent(
  command: string[],
  cwd: string,
  kinds: UserKinds,
): string | undefined {
  const shell = invocationsOf(command).find(isShell);
  if (!shell || isInteractive(shell)) return undefined;
  const scripts = shell.args.flatMap((arg) => [arg, scriptIn(resolve(cwd, arg))]);
  for (const part of scripts.flatMap((script) => script.split(/[;&|(){}\n]/))) {
    const kind = recognise(splitWords(part.replace(PREAMBLE, '')), kinds)?.kind;
    if (kind?.isAgent) return kind.name;
  }
  return undefined;
}

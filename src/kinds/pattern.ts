// The two ways in which a manifest describes text: regular expressions, and lists of names.
import { createContext, Script } from 'node:vm';

/** A `RegExp` is one of ours. Text is from the config file, and runs under a time limit. */
export type Pattern = RegExp | string;

/** Names with spaces between them. A `*` at the start or the end of one stands for any text. */
export type Names = string;

/** Far more than a sound pattern needs for a whole screen, and too little to feel in a key's echo. */
const TIME_LIMIT_MS = 20;
/** A busy machine can keep a process waiting for longer than that, but hardly this often in a row. */
const TRIES = 3;

export interface Match {
  /** Which of the texts matched, and where in it the match ends. */
  index: number;
  end: number;
}

/** Thrown where a pattern has matched nothing, but could not be tried on every text. */
export class SlowPattern extends Error {
  constructor(pattern: string) {
    super(`the pattern '${pattern}' takes too long on this screen`);
  }
}

/**
 * The longest text on which each slow pattern is still tried. Its time grows steeply with the
 * length, so a few overruns leave it with the texts that it can manage, such as a short prompt.
 */
const longestText = new Map<string, number>();
let sandbox: { context: { run?: () => unknown }; script: Script } | undefined;

/** The timeout of a script is the only thing that stops a regular expression once it runs. */
function withinLimit<T>(run: () => T): { result: T } | undefined {
  sandbox ??= { context: createContext(), script: new Script('run()') };
  const { context, script } = sandbox;
  context.run = run;
  try {
    return { result: script.runInContext(context, { timeout: TIME_LIMIT_MS }) as T };
  } catch (error) {
    // It comes from the script's context, so it is no `Error` of ours.
    if ((error as { code?: string }).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  }
}

function firstMatch(texts: string[], exec: (text: string) => RegExpExecArray | null) {
  for (const [index, text] of texts.entries()) {
    const found = exec(text);
    if (found) return { index, end: found.index + found[0].length };
  }
  return undefined;
}

/** The first of the texts in which the pattern matches. */
export function search(pattern: Pattern | undefined, texts: string[]): Match | undefined {
  if (pattern === undefined) return undefined;
  if (typeof pattern !== 'string') return firstMatch(texts, (text) => pattern.exec(text));
  const expression = new RegExp(pattern, 'u');
  const longest = longestText.get(pattern) ?? Infinity;
  let length = 0;
  const exec = (text: string) =>
    text.length > longest ? null : ((length = text.length), expression.exec(text));
  for (let tries = 0; tries < TRIES; tries++) {
    const done = withinLimit(() => firstMatch(texts, exec));
    if (!done) continue;
    if (done.result || texts.every((text) => text.length <= longest)) return done.result;
    throw new SlowPattern(pattern);
  }
  longestText.set(pattern, Math.floor(length * 0.75) - 1);
  throw new SlowPattern(pattern);
}

/** For where a pattern that takes too long can safely count as no match. */
export function isFoundIn(texts: string[], pattern: Pattern | undefined): boolean {
  try {
    return search(pattern, texts) !== undefined;
  } catch (error) {
    if (error instanceof SlowPattern) return false;
    throw error;
  }
}

export function isAmong(names: Names | undefined, name: string): boolean {
  return (names?.match(/\S+/g) ?? []).some((it) => fits(it, name));
}

/** Whether a name is the one given, which may have a `*` at one end. */
export function fits(given: string, name: string): boolean {
  if (given.endsWith('*')) return name.startsWith(given.slice(0, -1));
  return given.startsWith('*') ? name.endsWith(given.slice(1)) : name === given;
}

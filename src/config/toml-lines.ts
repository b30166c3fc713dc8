// The TOML parser gives values without their places, so a key's line is found afterwards.
import { parse } from 'smol-toml';

/** Strings and comments, which may hold anything, and the characters that nest or end a statement. */
const TOKENS =
  /"""(?:\\[^]|[^\\])*?"{3,5}|'''[^]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|#[^\n]*|[[\]{}\n]/g;

/** The offsets at which valid TOML can be cut and stay valid. */
function statementStarts(text: string): number[] {
  const starts = [0];
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(TOKENS)) {
    if (token === '[' || token === '{') depth++;
    else if (token === ']' || token === '}') depth--;
    else if (token === '\n' && depth === 0) starts.push(index + 1);
  }
  return starts;
}

export function valueAt(document: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce(
    (value, key) => (Object(value) as Record<PropertyKey, unknown>)[key],
    document,
  );
}

/** The line of the first statement that gives `path` a value, or its table's if none does. */
export function lineOf(text: string, path: readonly PropertyKey[]): number {
  const defines = (end?: number) => valueAt(parse(text.slice(0, end)), path) !== undefined;
  if (!defines()) return lineOf(text, path.slice(0, -1));
  const starts = statementStarts(text);
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (defines(starts[middle + 1])) high = middle;
    else low = middle + 1;
  }
  return text.slice(0, starts[low]).split('\n').length;
}

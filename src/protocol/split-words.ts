const WORD = /(?:"(?:\\[^]|[^"\\])*"|'[^']*'|\\[^]|\S)+/g;
const QUOTING = /"((?:\\[^]|[^"\\])*)"|'([^']*)'|\\([^])/g;

/** Splits at spaces, with a shell's quotes. Nothing is expanded, since no shell runs it. */
export function splitWords(line: string): string[] {
  const unquote = (_whole: string, double?: string, single?: string, escaped?: string) =>
    double?.replace(/\\(["\\$`])/g, '$1') ?? single ?? escaped ?? '';
  return (line.match(WORD) ?? []).map((word) => word.replace(QUOTING, unquote));
}

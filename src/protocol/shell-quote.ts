/** One word for a POSIX shell, whatever it holds. Also for fish, where `\` escapes inside quotes. */
export function shellQuote(word: string): string {
  return `'${word.replace(/['\\]/g, `'\\$&'`)}'`;
}

/** Letters that are apart rank below any word found whole. */
const SCATTERED = 10;

/** Lower is better. Undefined unless the text holds the word's letters in order. */
function cost(word: string, text: string): number | undefined {
  const whole = text.indexOf(word);
  if (whole >= 0) return whole === 0 ? 0 : /[\p{L}\p{N}]/u.test(text.charAt(whole - 1)) ? 2 : 1;
  let at = -1;
  let skipped = 0;
  for (const letter of word) {
    const next = text.indexOf(letter, at + 1);
    if (next < 0) return undefined;
    if (at >= 0) skipped += next - at - 1;
    at = next;
  }
  return SCATTERED + skipped;
}

/** The items that match every word of the query, best first. `whole` leaves out scattered letters. */
export function search<T>(
  query: string,
  items: T[],
  textOf: (item: T) => string,
  whole = false,
): T[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return items
    .flatMap((item) => {
      const costs = words.map((word) => cost(word, textOf(item).toLowerCase()) ?? Infinity);
      if (costs.some((one) => one >= (whole ? SCATTERED : Infinity))) return [];
      return [{ item, total: costs.reduce((a, b) => a + b, 0) }];
    })
    .sort((a, b) => a.total - b.total)
    .map(({ item }) => item);
}

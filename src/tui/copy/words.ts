import type { Span } from './history-text';

/** As in vi: a run of letters or a run of punctuation, and with a capital key anything but blanks. */
export const WORD = /[\p{L}\p{M}\p{N}_]+|[^\s\p{L}\p{M}\p{N}_]+/gu;
export const BIG_WORD = /\S+/gu;
/** What a double click takes: a path or an address whole, without the punctuation around it. */
export const CLICKED_WORD =
  /[^\s"'`()<>[\]{}|,;\u2500-\u257f]*[^\s"'`()<>[\]{}|,;\u2500-\u257f.:!?]/gu;

/** A motion looks this far, so that a key is as quick in a line of megabytes. */
const REACH = 4096;

/** The words near an offset, in order. */
export function wordsAround(text: string, offset: number, pattern: RegExp): Span[] {
  const base = Math.max(0, offset - REACH);
  return Array.from(text.slice(base, offset + REACH).matchAll(pattern), ({ index, 0: word }) => ({
    start: base + index,
    end: base + index + word.length,
  }));
}

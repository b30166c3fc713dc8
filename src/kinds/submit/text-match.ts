import type { Size } from '../../protocol/agent';
import type { Reading } from '../read/reading';
import type { Submitting } from './style';

/** The outline of what the agents draw in place of a long paste. */
const STAND_IN = /\[(?:Pasted|[Pp]aste#|\.\.\.Truncated)[^\]]*\]/;
/** How line editors spell a character that they will not print. */
const SPELLED_OUT = /<[0-9a-f]{4,8}>|\\[0-7]{3}|\^I/g;

/** Enough of a text's end to know it by, and little enough to be on one row. */
const TAIL_LENGTH = 16;
/** The most rows that a prompt adds to the text behind it. */
const PROMPT_ROWS = 3;

/** What is left of a text whichever way a program wraps it, expands its tabs or draws its script. */
function outline(text: string): string {
  return text
    .normalize('NFD')
    .replace(/\s+/g, '')
    .replace(SPELLED_OUT, '')
    .replace(/[^!-~]+/g, '');
}

function lettersOf(text: string): string[] {
  return text.normalize('NFD').match(/[^\P{L}a-zA-Z]/gu) ?? [];
}

function followInOrder(whole: string, parts: string[]): boolean {
  let at = 0;
  return parts.every((part) => {
    const found = whole.indexOf(part, at);
    at = found + part.length;
    return found >= 0;
  });
}

/** Whether the text could be taller than the screen, if each character took as many cells as bytes. */
function mayOverflow(text: string, { cols, rows }: Size): boolean {
  const lines = text.replaceAll('\t', ' '.repeat(8)).split('\n');
  const height = lines.reduce(
    (sum, line) => sum + Math.floor(Buffer.byteLength(line) / cols) + 1,
    0,
  );
  return height + PROMPT_ROWS > rows;
}

/** Tells whether a draft on the screen is a given text, as far as the screen shows it. */
export class TextMatch {
  private readonly outline: string;
  private readonly tail: string;
  private readonly letters: Set<string>;

  constructor(text: string) {
    this.outline = outline(text);
    this.tail = outline(text.slice(text.trimEnd().lastIndexOf('\n') + 1)).slice(-TAIL_LENGTH);
    this.letters = new Set(lettersOf(text));
  }

  /** The text has been pasted to its end, and nothing stands before it. */
  isPastedIn(reading: Reading): boolean {
    const parts = this.partsOf(reading);
    if (!parts || !/\S/.test(reading.draft ?? '')) return false;
    const [first = '', last = first] = [parts[0], parts.at(-1)];
    if (parts.length > 1) {
      const ends = this.outline.startsWith(first) && this.outline.endsWith(last);
      return ends && followInOrder(this.outline, parts);
    }
    if (first === this.outline) return true;
    // What follows it may be a suggestion of the program's own, but not the same text once more.
    if (first.startsWith(this.outline)) return !first.includes(this.outline, this.outline.length);
    return !reading.draftComplete && this.outline.endsWith(first);
  }

  /** For a text that is taller than the screen, of which line editors draw only the end faithfully. */
  endsIn({ draft }: Reading): boolean {
    if (draft === null) return false;
    // Of many lines, fish 3 draws only blank rows.
    return /\S/.test(draft) ? outline(draft).includes(this.tail) : draft.includes('\n');
  }

  /** The draft is the text, or the part of it that is in view. */
  is(reading: Reading): boolean {
    const parts = this.partsOf(reading);
    if (!parts) return false;
    return reading.draftComplete ? parts[0] === this.outline : followInOrder(this.outline, parts);
  }

  /** The outlines of what lies between the collapsed pastes. */
  private partsOf({ draft }: Reading): string[] | undefined {
    if (draft === null || !lettersOf(draft).every((it) => this.letters.has(it))) return undefined;
    const whole = outline(draft);
    // A message may quote a stand-in.
    return this.outline.includes(whole) ? [whole] : whole.split(STAND_IN);
  }
}

/** Tells whether an input line shows the whole of a text that has been pasted into it. */
export function showing(kind: Submitting, text: string, size: Size): (reading: Reading) => boolean {
  const match = new TextMatch(text);
  if (text.trim() === '') return (reading) => match.is(reading);
  // A shell's suggestion stands behind the caret, so a draft that is complete has none. But where
  // it disputes the width of a character, it can leave some of an earlier drawing on the line.
  const isExact = !kind.isAgent && /^\p{ASCII}*$/u.test(text);
  const hasMore = ({ draft, draftComplete }: Reading) =>
    isExact && draftComplete && outline(draft ?? '').length > outline(text).length;
  const overflows = !kind.isAgent && mayOverflow(text, size);
  return (reading) =>
    (match.isPastedIn(reading) && !hasMore(reading)) || (overflows && match.endsIn(reading));
}

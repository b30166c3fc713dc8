// A draft as the person's keys have made it, which the screen may collapse or scroll.
import type { Reading } from '../kinds/read/reading';
import { TextMatch } from '../kinds/submit/text-match';
import { MIB } from '../protocol/limits';

/** No agent collapses a shorter paste, and so it can be edited like typed text. */
const SHORT_PASTE = /^[^\r\n]{0,140}$/;
/** Editors disagree on whether one key passes a whole cluster or one of its code points. */
const CLUSTER = /[\p{M}\u200d\p{Regional_Indicator}\p{Emoji_Modifier}]/u;
const MAX_CHARACTERS = MIB;
const MAX_PASTES = 100;

/** `earlier` ends in the latest long paste, and the caret stands between `before` and `after`. */
export interface TypedDraft {
  earlier: readonly { typed: string; pasted: string }[];
  before: string;
  after: string;
}

/** The cursor's row of the screen, and the part of it that is left of the cursor. */
export interface CursorRow {
  text: string;
  lead: string;
}

export const NO_DRAFT: TypedDraft = { earlier: [], before: '', after: '' };

export function textOfDraft({ earlier, before, after }: TypedDraft): string {
  const start = earlier.map(({ typed, pasted }) => typed + pasted.replace(/\r\n?/g, '\n'));
  return start.join('') + before + after;
}

export function withText(draft: TypedDraft, text: string, pasted: boolean): TypedDraft | undefined {
  const { earlier, before, after } = draft;
  const size = earlier.reduce((sum, it) => sum + it.typed.length + it.pasted.length, 0);
  if (size + before.length + text.length > MAX_CHARACTERS || earlier.length >= MAX_PASTES) return;
  if (!pasted || SHORT_PASTE.test(text)) return { earlier, before: before + text, after };
  return { earlier: [...earlier, { typed: before, pasted: text }], before: '', after };
}

/** Undefined after a key whose effect depends on the program, such as Tab or Up. */
export function withKey(draft: TypedDraft, name: string, isAgent: boolean): TypedDraft | undefined {
  const { earlier, before, after } = draft;
  const [left = ''] = Array.from(before.slice(-2)).slice(-1);
  const [right = ''] = after;
  const head = before.slice(0, before.length - left.length);
  const rest = after.slice(right.length);
  const isPlain = !CLUSTER.test(before.slice(-4) + after.slice(0, 4));
  const goesLeft = isPlain && (left !== '' || earlier.length === 0);
  const isOneLine = earlier.length === 0 && !(before + after).includes('\n');
  switch (name) {
    case 'BSpace':
      return goesLeft ? { earlier, before: head, after } : undefined;
    case 'Left':
      return goesLeft ? { earlier, before: head, after: left + after } : undefined;
    case 'Delete':
      return isPlain ? { earlier, before, after: rest } : undefined;
    case 'Right':
      return isPlain ? { earlier, before: before + right, after: rest } : undefined;
    case 'Home':
    case 'C-a':
      return isOneLine ? { earlier, before: '', after: before + after } : undefined;
    case 'End':
    case 'C-e':
      return isOneLine || !after ? { earlier, before: before + after, after: '' } : undefined;
    case 'C-u':
      return isOneLine && !after ? NO_DRAFT : undefined;
    case 'Enter':
      return isAgent && left === '\\' ? { earlier, before: `${head}\n`, after } : undefined;
    case 'Wheel':
      return draft;
    default:
      return undefined;
  }
}

/** The draft that the screen shows in full, if the caret fits at only one place in it. */
function fromScreen({ lead, text: shown }: CursorRow, text: string): TypedDraft | undefined {
  const row = shown.padEnd(lead.length);
  const carets: number[] = [];
  let start = 0;
  for (const line of text.split('\n')) {
    for (let at = 0; at <= Math.min(line.length, lead.length); at++) {
      const rest = row.slice(lead.length);
      const fits = line ? rest.startsWith(line.slice(at).trimEnd()) : !/\w/.test(row);
      if (fits && lead.endsWith(line.slice(0, at))) carets.push(start + at);
    }
    start += line.length + 1;
  }
  const [caret] = carets;
  if (caret === undefined || carets.length > 1) return undefined;
  return { earlier: [], before: text.slice(0, caret), after: text.slice(caret) };
}

/** The draft, if it is known well enough to be put back: from the keys, or else from the screen. */
export function knownDraft(
  {
    kind,
    reading,
    cursorRow,
  }: { kind: { isAgent: boolean }; reading: Reading; cursorRow?: CursorRow },
  typed: TypedDraft | undefined,
): TypedDraft | undefined {
  // An agent's shell mode is no part of the text: a paste does not always open it.
  if (reading.draft === null || (kind.isAgent && reading.draft.startsWith('!'))) return undefined;
  const text = typed ? textOfDraft(typed) : '';
  if (text !== '' && new TextMatch(text).is(reading)) return typed;
  return reading.draftComplete && cursorRow ? fromScreen(cursorRow, reading.draft) : undefined;
}

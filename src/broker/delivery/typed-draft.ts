// A draft as the person's keys have made it, which the screen may collapse or scroll. Pure.
import { MIB } from '../../protocol/limits';
import type { Stroke } from './strokes';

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

export const NO_DRAFT: TypedDraft = { earlier: [], before: '', after: '' };

export function textOfDraft({ earlier, before, after }: TypedDraft): string {
  const start = earlier.map(({ typed, pasted }) => typed + pasted.replace(/\r\n?/g, '\n'));
  return start.join('') + before + after;
}

function insert(draft: TypedDraft, text: string, pasted: boolean): TypedDraft | undefined {
  const { earlier, before, after } = draft;
  const size = earlier.reduce((sum, it) => sum + it.typed.length + it.pasted.length, 0);
  if (size + before.length + text.length > MAX_CHARACTERS || earlier.length >= MAX_PASTES) return;
  if (!pasted || SHORT_PASTE.test(text)) return { earlier, before: before + text, after };
  return { earlier: [...earlier, { typed: before, pasted: text }], before: '', after };
}

function press(draft: TypedDraft, name: string, isAgent: boolean): TypedDraft | undefined {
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
    case 'Enter':
      return isAgent && left === '\\' ? { earlier, before: `${head}\n`, after } : undefined;
    case 'Wheel':
      return draft;
    default:
      return undefined;
  }
}

/** Undefined after a key whose effect depends on the program, such as Tab or Up. */
export function edit(draft: TypedDraft, stroke: Stroke, isAgent: boolean): TypedDraft | undefined {
  return stroke.type === 'text'
    ? insert(draft, stroke.text, stroke.pasted)
    : press(draft, stroke.name, isAgent);
}

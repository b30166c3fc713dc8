import { textAt, textBefore } from '../../kinds/read/rows';
import { TextMatch } from '../../kinds/submit/text-match';
import type { Screen } from '../../terminal/screen';
import type { Seen } from '../reading/agent-reader';
import { textOfDraft, type TypedDraft } from './typed-draft';

/** The draft that the screen shows in full, if the caret fits at only one place in it. */
function fromScreen(screen: Screen, text: string): TypedDraft | undefined {
  const { x, y } = screen.cursor;
  const lead = textBefore(screen, x, y);
  const row = textAt(screen, y).padEnd(lead.length);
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
  screen: Screen,
  { kind, reading }: Seen,
  typed: TypedDraft | undefined,
): TypedDraft | undefined {
  // An agent's shell mode is no part of the text: a paste does not always open it.
  if (reading.draft === null || (kind.isAgent && reading.draft.startsWith('!'))) return undefined;
  const text = typed ? textOfDraft(typed) : '';
  if (text !== '' && new TextMatch(text).is(reading)) return typed;
  return reading.draftComplete ? fromScreen(screen, reading.draft) : undefined;
}

import type { Screen } from '../../terminal/screen';
import { textBefore } from '../read/rows';
import { lineFrom, type Line } from './line';
import type { Prompt } from './prompt';

/** A right prompt ends at the edge, or a cell or two short of it. */
const RIGHT_MARGIN = 3;
/** What Python, IPython and Nushell draw before the later rows of a command. */
const GUTTER = /^( *\.{3}:?|:::|∙)( |$)/;

/** A right prompt is text at the edge, after the widest gap that lies right of the cursor. */
function withoutRightPrompt(screen: Screen, line: Line, from: number): string {
  const short = textBefore(screen, screen.size.cols - RIGHT_MARGIN, line.last);
  if (line.last > line.first || line.text.length <= short.length) return line.text;
  const start = Math.max(from, line.caret ?? 0);
  const gaps = [...line.text.slice(start).matchAll(/ {3,}/g)];
  const widest = gaps.sort((a, b) => b[0].length - a[0].length)[0];
  return widest ? line.text.slice(0, start + widest.index) : line.text;
}

/** What stands after the prompt down to the row `end`, and where the cursor is in it. */
export function typedText(
  screen: Screen,
  prompt: Prompt,
  end: number,
): Pick<Line, 'text' | 'caret'> {
  const top = prompt.row - screen.topRow;
  const { cols } = screen.size;
  const indent = ' '.repeat(prompt.lead.length);
  let typed = '';
  let caret: number | null = null;
  let joint = '';
  for (let y = Math.max(0, top); y <= end;) {
    const line = lineFrom(screen, y);
    const shown =
      y === top || line.caret !== null
        ? withoutRightPrompt(screen, line, y === top ? indent.length : 0)
        : line.text;
    // zsh and fish erase the start of a row that they have wrapped into, and with it the mark.
    const runsOn = shown === line.text && screen.writtenCols(line.last) === cols && line.last < end;
    const blanks = runsOn
      ? textBefore(screen, cols, line.last).length - screen.rowText(line.last).length
      : 0;
    const padded = (shown + ' '.repeat(blanks)).padEnd(line.caret ?? 0);
    // Python marks a row that it has wrapped with a backslash.
    const text = runsOn && prompt.lead === '>>> ' ? padded.replace(/\\$/, '') : padded;
    // fish indents the later lines of a command to where the first one starts.
    const indented = y === top || (joint !== '' && text.startsWith(indent));
    const from = indented ? indent.length : (GUTTER.exec(text)?.[0].length ?? 0);
    if (line.caret !== null) caret = typed.length + joint.length + Math.max(0, line.caret - from);
    typed += joint + text.slice(from);
    joint = runsOn ? '' : '\n';
    y = line.last + 1;
  }
  return { text: typed, caret };
}

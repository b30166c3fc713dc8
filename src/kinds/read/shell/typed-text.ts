import type { Screen } from '../../../terminal/screen';
import { textBefore } from '../rows';
import { lineFrom, type Line } from './line';
import type { Prompt } from './prompt';

/** A right prompt ends at the edge, or a cell or two short of it. */
const RIGHT_MARGIN = 3;

function reaches(screen: Screen, y: number, margin: number): boolean {
  return screen.rowText(y).length > textBefore(screen, screen.size.cols - margin, y).length;
}

/** A right prompt is text at the edge, after the widest gap that lies right of the cursor. */
function withoutRightPrompt(screen: Screen, line: Line, from: number): string {
  if (!reaches(screen, line.last, RIGHT_MARGIN) || line.last > line.first) return line.text;
  const start = Math.max(from, line.caret ?? 0);
  const gaps = [...line.text.slice(start).matchAll(/ {3,}/g)];
  const widest = gaps.sort((a, b) => b[0].length - a[0].length)[0];
  return widest ? line.text.slice(0, start + widest.index) : line.text;
}

/** What stands after the prompt, down to the row `last` or only as far as the cursor. */
export function typedText(screen: Screen, prompt: Prompt, last: number | 'cursor'): string {
  const top = prompt.row - screen.topRow;
  const indent = ' '.repeat(prompt.lead.length);
  let typed = '';
  let joint = '';
  for (let y = Math.max(0, top); y <= (last === 'cursor' ? screen.cursor.y : last);) {
    const line = lineFrom(screen, y);
    const shown = withoutRightPrompt(screen, line, y === top ? indent.length : 0);
    const padded = shown.padEnd(line.caret ?? 0);
    const text = last === 'cursor' ? padded.slice(0, line.caret ?? undefined) : padded;
    // fish indents the later lines of a command to where the first one starts.
    typed +=
      joint + (y === top || (joint && text.startsWith(indent)) ? text.slice(indent.length) : text);
    // zsh erases the start of a row that it has wrapped into, and with it the terminal's mark.
    joint = shown === line.text && reaches(screen, line.last, 1) ? '' : '\n';
    y = line.last + 1;
  }
  return typed;
}

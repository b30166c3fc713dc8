import { programName } from './invocation';
import type { Kind, UserKinds } from './kind';
import { draftReading, nearCursor, reading, reportedActivity, type Reader } from './read/reading';
import { cellsAt, findRow, isFaint, isInk, textOf } from './read/rows';
import { leadToCursor } from './shell/line';
import { LINE_AGENT } from './submit/style';
import { readUnknown } from './unknown';

/** The side of a box around the input line. */
const BORDER = /[│┃║]/;

/** The shortest start of the text that matches, so that a draft which imitates the prompt is a draft. */
function promptLength(pattern: RegExp, text: string): number | undefined {
  for (let end = 1; end <= text.length; end++) {
    if (pattern.test(text.slice(0, end)))
      return text[end] === ' ' && text[end - 1] !== ' ' ? end + 1 : end;
  }
  return undefined;
}

/** Reads a program whose input line is the cursor's line, and starts with a prompt like `pattern`. */
export function promptReader(pattern: RegExp): Reader {
  return (screen, facts, process) => {
    if (!facts.started) return readUnknown(screen, facts, null);
    const { x, y } = screen.cursor;
    const lead = leadToCursor(screen);
    const rows = { first: Math.max(0, lead.row - screen.topRow), last: y };
    if (process?.flags?.canonical && !process.flags.echo) {
      return reading('dialog', 'blocked', 'a program is reading a password', rows);
    }
    const length = promptLength(pattern, lead.text.slice(0, screen.size.cols));
    const activity = reportedActivity(screen) ?? (length === undefined ? 'working' : 'idle');
    if (length === undefined) {
      return reading('none', activity, "the cursor's line has no prompt", nearCursor(screen));
    }
    const after = cellsAt(screen, y, x);
    const end = after.findLastIndex(
      (cell) => isInk(cell) && !isFaint(cell) && !BORDER.test(cell.chars),
    );
    const text = lead.text.slice(length) + textOf(after.slice(0, end + 1));
    if (text === '') return reading('empty', activity, 'nothing follows the prompt', rows);
    const complete = findRow(screen, y + 1, 1, (row) => row !== '') === undefined;
    return draftReading({ text, complete }, activity, 'the prompt holds a draft', rows);
  };
}

/** A kind from the config file: an agent with a line prompt. */
export function userKind(name: string, { command, prompt }: UserKinds[string]): Kind {
  return {
    name,
    isAgent: true,
    recognises: ({ program }) => program === programName(command),
    read: promptReader(new RegExp(prompt, 'u')),
    usesFlags: true,
    submit: LINE_AGENT,
  };
}

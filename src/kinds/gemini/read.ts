import type { Activity } from '../../protocol/agent';
import type { Screen } from '../../terminal/screen';
import { numberedDialog } from '../read/choices';
import { draftReading, nearCursor, reading, type Reader, type Reading } from '../read/reading';
import { cellsAt, findRow, isBlank, isFaint, isInk, textAt, textBetween } from '../read/rows';
import {
  atLeastASpace,
  draftIn,
  inkIn,
  inShellMode,
  isAtStart,
  type TextArea,
} from '../read/text-area';

/** `*` stands for `>` while every tool is approved. */
const PROMPT_ROW = /^ [>*!]( |$)/;
const LOWER_EDGE = /^[▀─]/;
/** Under the first row of a draft, only an edge or a menu has anything left of the text. */
const IN_MARGIN = /^ {0,2}\S/;
const TEXT_COLUMN = 3;
/** From the last row of text to an unfocused cursor: the edge, the footer and a row to spare. */
const MAX_FOOTER_ROWS = 6;
const MAX_DIALOG_ROWS = 50;
const MENU_COUNTER = /^ \(\d+\/\d+\)$/m;
const PLACEHOLDER = /^ {2}(Type your|Press '(i|Esc)' for)/;
const DIALOG = { top: /^ ?╭/, parksCursor: true };
/** When its attempts at a rate limit run out, Gemini starts on them again, and never ends the turn. */
const LAST_ATTEMPT = /Retrying in \d+s\s+\(Attempt\s+(\d+)\/\1\)/;
const SPINNER_ROW = /^\s*[\u2800-\u28ff] /m;
const BACKGROUND = /\b\d+ background/i;

function boxAt(screen: Screen, first: number | undefined): TextArea | undefined {
  if (first === undefined || !PROMPT_ROW.test(textAt(screen, first))) return undefined;
  const { bg } = screen.cell(1, first);
  const end = findRow(
    screen,
    first + 1,
    1,
    (text, y) => IN_MARGIN.test(text) || screen.cell(1, y).bg !== bg,
  );
  if (end === undefined) return undefined;
  // In 256 colours, the box is padded with a shaded blank row in place of half blocks.
  const last = Math.max(first, end - (LOWER_EDGE.test(textAt(screen, end)) ? 1 : 2));
  return { first, last, left: TEXT_COLUMN, right: screen.size.cols - 3 };
}

/** The box that holds the cursor. Out of focus there is no caret, and the cursor rests under the footer. */
function findComposer(screen: Screen): TextArea | undefined {
  const { x, y, visible } = screen.cursor;
  if (x >= TEXT_COLUMN) {
    const box = boxAt(
      screen,
      findRow(screen, y, -1, (text) => IN_MARGIN.test(text)),
    );
    return box && y <= box.last ? box : undefined;
  }
  if (visible || x > 0) return undefined;
  const box = boxAt(
    screen,
    findRow(screen, y, -1, (text) => PROMPT_ROW.test(text)),
  );
  if (!box || y - box.last > MAX_FOOTER_ROWS) return undefined;
  // A dialog or an answer under the box makes it a message that was sent.
  return /^\s*[╭│╰✦]/m.test(textBetween(screen, box.last + 1, y)) ? undefined : box;
}

function titleActivity({ title }: Screen): Activity | undefined {
  if (title.startsWith('✋')) return 'blocked';
  if (/^[✦⏲]/.test(title)) return 'working';
  return title.startsWith('◇') ? 'idle' : undefined;
}

/** The placeholder is two spaces and a phrase, in one colour that is not that of typed text. */
function showsPlaceholder(screen: Screen, area: TextArea): boolean {
  const [caret, space] = cellsAt(screen, area.first, area.left, area.left + 2);
  const text = textAt(screen, area.first).slice(area.left);
  if (!caret || !space || !/^ {2}\S/.test(text)) return false;
  if (!inkIn(screen, area).every((cell) => cell.fg === space.fg)) return false;
  const focused = screen.cursor.x > 0;
  if (focused && !isAtStart(screen, area)) return false;
  const colourless = screen.cell(1, area.first).fg === null;
  if (focused && !colourless) return caret.fg !== space.fg;
  // With no caret to compare it to, it has the colour of the footer's labels.
  const label = findRow(screen, area.last + 2, 1, (row) => row !== '') ?? area.last + 2;
  const muted = isFaint(space) || space.fg === cellsAt(screen, label).find(isInk)?.fg;
  return PLACEHOLDER.test(text) && (colourless || muted);
}

function readComposer(screen: Screen, area: TextArea, above: string): Reading {
  const activity = titleActivity(screen) ?? (SPINNER_ROW.test(above) ? 'working' : 'idle');
  const rows = { first: Math.max(0, area.first - 1), last: area.last + 1 };
  const placeholder = showsPlaceholder(screen, area);
  const draft = placeholder ? { text: '', complete: true } : draftIn(screen, area);
  if (screen.cell(1, area.first).chars === '!') {
    return draftReading(inShellMode(draft), activity, 'the prompt is in shell mode', rows);
  }
  if (placeholder) {
    return reading('empty', activity, 'only the placeholder follows the prompt', rows);
  }
  return draftReading(atLeastASpace(draft), activity, 'the prompt holds a draft', rows);
}

/** The nearest row with a prompt above the cursor, also in the scrollback. */
function promptAbove(screen: Screen): number | undefined {
  const { y } = screen.cursor;
  for (let row = y; row > y - MAX_DIALOG_ROWS; row--)
    if (PROMPT_ROW.test(screen.rowText(row))) return row;
  return undefined;
}

/** The title says "Ready" in the dialogs of a first run too. A person's own follows its command. */
function isOwnDialog(screen: Screen, near: string): boolean {
  if (/esc to (close|exit)/i.test(near)) return true;
  const cutOff = !near.includes('╰') && screen.cursor.y === screen.size.rows - 1;
  if (cutOff) return !textBetween(screen, 0, screen.cursor.y).includes('?');
  const command = promptAbove(screen);
  if (command === undefined || screen.cell(TEXT_COLUMN, command).chars !== '/') return false;
  return [2, 3, 4, 5].some((gap) => /^ ?[╭│]/.test(screen.rowText(command + gap)));
}

/** A finished tool call is a box too, and is the last thing drawn while the composer is redrawn. */
function followsToolCall(screen: Screen): boolean {
  const top = findRow(screen, screen.cursor.y, -1, (row) => row.startsWith('╭'));
  return top !== undefined && /^│ [-✓x] {2}\S/.test(textAt(screen, top + 1));
}

function readWithoutComposer(screen: Screen): Reading {
  if (isBlank(screen)) return reading('none', 'starting', 'nothing is drawn yet');
  const { x, y, visible } = screen.cursor;
  const rows = nearCursor(screen);
  const announced = titleActivity(screen);
  const near = textBetween(screen, y - 6, y);
  const boxed = !visible && /^\s*[│╰]/m.test(near) && !followsToolCall(screen);
  if (!visible && !boxed && announced !== 'blocked' && MENU_COUNTER.test(near)) {
    const reason = 'a menu has pushed the draft off the screen';
    return draftReading({ text: '', complete: false }, announced ?? 'idle', reason, rows);
  }
  if (announced === 'blocked' || boxed || (!visible && x > 0)) {
    const waits = announced === 'blocked' || (boxed && !isOwnDialog(screen, near));
    const activity = announced === 'working' ? announced : waits ? 'blocked' : 'idle';
    return {
      ...reading('dialog', activity, 'a question or a menu has the keyboard', rows),
      dialog: numberedDialog(screen, DIALOG),
    };
  }
  const activity = announced ?? (screen.modes.bracketedPaste ? 'starting' : 'idle');
  return reading('none', activity, 'the cursor is not in a prompt', rows);
}

/** Gemini CLI draws sent messages in the same box as its composer. Only the parked cursor tells. */
export const readGemini: Reader = (screen) => {
  const area = findComposer(screen);
  if (!area) return readWithoutComposer(screen);
  const above = textBetween(screen, area.first - 6, area.first - 2);
  const found = { ...readComposer(screen, area, above), background: BACKGROUND.test(above) };
  return found.activity === 'working' && LAST_ATTEMPT.test(above)
    ? {
        ...found,
        failure: 'a rate limit that does not clear: Gemini CLI keeps retrying',
        retries: true,
      }
    : found;
};

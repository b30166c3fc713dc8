// Reads a screen as a manifest describes it: a finder places the input line, and patterns say the rest.
import type { Activity } from '../../protocol/agent';
import type { Cell, Screen } from '../../terminal/screen';
import { search, SlowPattern, type Pattern } from '../pattern';
import { leadToCursor } from '../shell/line';
import { describedDialog, type ChoicesDescription } from './described-choices';
import { FINDERS, promptEnd, type FinderOptions, type InputArea } from './finders';
import {
  draftReading,
  nearCursor,
  reading,
  reportedActivity,
  type Draft,
  type Reader,
  type Reading,
  type RowRange,
} from './reading';
import {
  cellsAt,
  findRow,
  hasTextColour,
  isBlank,
  isGrey,
  isInk,
  isMuted,
  textAt,
  textOf,
} from './rows';
import { atLeastASpace, draftIn, inkIn, inShellMode, isAtStart, widthOf } from './text-area';

export interface ScreenDescription extends FinderOptions, ChoicesDescription {
  /** `line` is the cursor's line. Code is for a screen that no finder can read. */
  finder?: 'line' | keyof typeof FINDERS | Reader;
  /** What the input line shows whenever nothing at all is typed. */
  placeholder?: Pattern;
  /** It may show a suggestion in the placeholder's stead, in the muted colour of its footer. */
  suggestions?: boolean;
  /** These three are looked for in the title, and in the rows around the input line. */
  working?: Pattern;
  shellMode?: Pattern;
  /** Something is typed, although it may be only spaces. */
  draftHint?: Pattern;
  /** The start of an error, in the last paragraph above the input line. */
  failure?: Pattern;
  /** These two are looked for on the whole screen, when no input line has the keyboard. */
  blocked?: Pattern;
  picker?: Pattern;
}

/** An input line that has the keyboard. */
interface Input {
  frame: RowRange;
  /** The rows that typed text is on. */
  typed: RowRange;
  draft: Draft;
  /** With the caret at the start: what follows it. */
  ahead?: Cell[];
}

/** A spinner's row may wrap, or have a queued message under it. */
const ROWS_ABOVE = 3;
const ROWS_BELOW = 6;
/** A program may wrap well short of its frame, but not within this share of it. */
const NEVER_WRAPS = 0.6;
/** The side of a box around the input line. */
const BORDER = /[│┃║]/;
const SCROLL_BAR = /[│┃█▄▀]/;

function inputIn(screen: Screen, area: InputArea): Input {
  const ahead = !area.scrolled && isAtStart(screen, area) ? inkIn(screen, area) : undefined;
  const { x, y } = area.caret ?? screen.cursor;
  const isOneRow = !ahead && area.first === area.last;
  const after = isOneRow ? cellsAt(screen, y, x, area.right).filter(isInk) : [];
  // Grey text after a draft is the program's suggestion.
  const right = after.length > 0 && after.every(isGrey) ? x : area.right;
  const draft = draftIn(screen, { ...area, right });
  const upperRows = draft.text.split('\n').slice(0, -1);
  draft.complete &&=
    !area.scrolled && upperRows.every((row) => widthOf(row) < (right - area.left) * NEVER_WRAPS);
  return { frame: area.frame, typed: area, draft, ahead };
}

/** The cursor's line, as the terminal has wrapped it, if it starts with the prompt. */
function inputOnLine(screen: Screen, prompt: Pattern | undefined): Input | undefined {
  const { x, y } = screen.cursor;
  const lead = leadToCursor(screen);
  const length = promptEnd(prompt, lead.text.slice(0, screen.size.cols));
  if (length === undefined) return undefined;
  const after = cellsAt(screen, y, x);
  const isText = (cell: Cell) => isInk(cell) && !BORDER.test(cell.chars);
  const before = lead.text.slice(length);
  const end = after.findLastIndex((cell) => isText(cell) && !(before && isGrey(cell)));
  const complete = findRow(screen, y + 1, 1, (row) => row !== '') === undefined;
  const rows = { first: Math.max(0, lead.row - screen.topRow), last: y };
  const draft = { text: before + textOf(after.slice(0, end + 1)), complete };
  return { frame: rows, typed: rows, draft, ahead: before ? undefined : after.filter(isText) };
}

/** Some themes mute typed text too, but not to the colour of the footer's hints. */
function isSuggestion(screen: Screen, ink: Cell[], frame: RowRange): boolean {
  const [first] = ink;
  if (!first || !ink.every((cell) => isMuted(cell) && cell.fg === first.fg)) return false;
  const hasColour = (_: string, y: number) =>
    cellsAt(screen, y).some(
      (cell) => isInk(cell) && cell.fg === first.fg && cell.dim === first.dim,
    );
  return findRow(screen, frame.last + 1, 1, hasColour) !== undefined;
}

/** Why the input line holds nothing, or undefined if it may hold something. */
function evidenceOfEmpty(screen: Screen, { ahead, draft, frame }: Input, it: ScreenDescription) {
  const { placeholder, suggestions } = it;
  if (!ahead) return undefined;
  // A caret that the program draws itself hides the colour of the character under it.
  const ink = ahead.length > 1 && ahead[0]?.inverse ? ahead.slice(1) : ahead;
  if (suggestions && isSuggestion(screen, ahead.slice(1), frame)) return 'only ghost text is shown';
  if (placeholder === undefined) {
    if (draft.text === '') return 'nothing follows the prompt';
    return ink.length > 0 && ink.every(isGrey) ? 'only grey text follows the prompt' : undefined;
  }
  if (!search(placeholder, [draft.text.replace(/\s+/g, ' ').trim()])) return undefined;
  const isPlain = () => cellsAt(screen, frame.first).every((cell) => !cell.dim && cell.fg === null);
  return !ink.some(hasTextColour) || isPlain() ? 'only the placeholder is shown' : undefined;
}

function rowsOf(screen: Screen, first: number, last: number): string[] {
  return Array.from({ length: Math.max(0, last - first + 1) }, (_, i) => textAt(screen, first + i));
}

function withoutScrollBar(text: string): string {
  return SCROLL_BAR.test(text.slice(-1)) ? text.slice(0, -1).trimEnd() : text;
}

/** The nearest rows above row `y` that hold text, the nearest first. */
function rowsAbove(screen: Screen, y: number): string[] {
  const rows: string[] = [];
  while (--y >= 0 && rows.length < ROWS_ABOVE) {
    const text = withoutScrollBar(textAt(screen, y));
    if (text !== '') rows.push(text);
  }
  return rows;
}

/** The last paragraph above row `y`, from its row that matches. */
function failureAbove(screen: Screen, y: number, pattern?: Pattern): Pick<Reading, 'failure'> {
  if (pattern === undefined) return {};
  const holdsText = (text: string) => withoutScrollBar(text) !== '';
  const last = findRow(screen, y - 1, -1, holdsText) ?? -1;
  const blank = findRow(screen, last, -1, (text) => !holdsText(text)) ?? -1;
  const rows = rowsOf(screen, blank + 1, last).map(withoutScrollBar);
  const found = search(pattern, rows);
  return found ? { failure: rows.slice(found.index).join(' ').replace(/\s+/g, ' ').trim() } : {};
}

const titleOf = ({ title }: Screen) => `title: ${title}`;

function readInput(screen: Screen, input: Input, it: ScreenDescription, said?: Activity): Reading {
  const { frame, typed } = input;
  const evidence = evidenceOfEmpty(screen, input, it);
  const around = [
    titleOf(screen),
    ...rowsAbove(screen, frame.first),
    // What a person has typed says nothing about the program.
    ...rowsOf(screen, frame.first, evidence ? typed.last : typed.first - 1),
    ...rowsOf(screen, typed.last + 1, frame.last + ROWS_BELOW),
  ];
  const activity = search(it.working, around) ? 'working' : (said ?? 'idle');
  const draft = evidence ? { text: '', complete: true } : input.draft;
  const failure = activity === 'idle' && failureAbove(screen, frame.first, it.failure);
  if (search(it.shellMode, around))
    return draftReading(inShellMode(draft), activity, 'the prompt is in shell mode', frame);
  if (evidence && !search(it.draftHint, around))
    return { ...reading('empty', activity, evidence, frame), ...failure };
  const found = draftReading(atLeastASpace(draft), activity, 'the prompt holds a draft', frame);
  return { ...found, ...failure };
}

function readWithoutInput(screen: Screen, it: ScreenDescription, said?: Activity): Reading {
  const { y, visible } = screen.cursor;
  const near = nearCursor(screen);
  const isLine = (it.finder ?? 'line') === 'line';
  // Above the line on which a plain program waits is only what it printed earlier.
  const [first, last] = isLine && visible ? [y, y] : [0, screen.size.rows - 1];
  const texts = [titleOf(screen), ...rowsOf(screen, first, last)];
  if (said === 'blocked' || search(it.blocked, texts)) {
    const found = reading('dialog', 'blocked', 'the program asks something', near);
    return { ...found, dialog: describedDialog(screen, it) };
  }
  const activity = search(it.working, texts) ? 'working' : said;
  if (search(it.picker, texts))
    return reading('dialog', activity ?? 'idle', 'a picker has the keyboard', near);
  if (isLine)
    return reading('none', activity ?? 'working', "the cursor's line has no prompt", near);
  if (isBlank(screen)) return reading('none', 'starting', 'nothing is drawn yet');
  return reading('none', activity ?? 'idle', 'the cursor is not in a prompt', near);
}

/** Code has found what it can. A pattern can only add a reason to hold. */
function amended(screen: Screen, found: Reading, it: ScreenDescription): Reading {
  if (it.working === undefined && it.blocked === undefined) return found;
  if (found.composer === 'none' || found.composer === 'dialog') {
    const texts = [titleOf(screen), ...rowsOf(screen, 0, screen.size.rows - 1)];
    if (search(it.blocked, texts)) return { ...found, composer: 'dialog', activity: 'blocked' };
  }
  const { first, last } = found.rows ?? nearCursor(screen);
  const around = [...rowsAbove(screen, first), ...rowsOf(screen, first, last + ROWS_BELOW)];
  const works = found.activity === 'idle' && search(it.working, [titleOf(screen), ...around]);
  return works ? { ...found, activity: 'working' } : found;
}

/** `program` is the name under which it may report its status. */
export function describedReader(it: ScreenDescription, program?: string): Reader {
  const { finder = 'line' } = it;
  const read: Reader = (screen, facts, process) => {
    if (typeof finder === 'function') return amended(screen, finder(screen, facts, process), it);
    if (!facts.started) return reading('none', 'starting', 'nothing is drawn yet');
    if (process?.flags?.canonical && !process.flags.echo)
      return reading('dialog', 'blocked', 'a program is reading a password', nearCursor(screen));
    const said = reportedActivity(screen, finder === 'line' ? '' : program);
    const area = finder === 'line' ? undefined : FINDERS[finder](screen, it);
    const input =
      finder === 'line' ? inputOnLine(screen, it.prompt) : area && inputIn(screen, area);
    // A picker may be drawn in the frame of the input line.
    const isPicker =
      area && area.last > area.first && search(it.picker, rowsOf(screen, area.first, area.last));
    return input && !isPicker
      ? readInput(screen, input, it, said)
      : readWithoutInput(screen, it, said);
  };
  return (...args) => {
    try {
      return read(...args);
    } catch (error) {
      if (error instanceof SlowPattern) return reading('none', 'working', error.message);
      throw error;
    }
  };
}

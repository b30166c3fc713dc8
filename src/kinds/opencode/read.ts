import type { Cell, Screen } from '../../terminal/screen';
import { buttonsAt, DialogRows, numberedDialog } from '../read/choices';
import {
  draftReading,
  nearCursor,
  reading,
  type Dialog,
  type Reader,
  type Reading,
} from '../read/reading';
import { cellsAt, findRow, isBlank, isInk, textAt, textBetween, textOf } from '../read/rows';
import { draftIn, inkIn, inShellMode, isAtStart, type TextArea } from '../read/text-area';

const BAR = '┃';
const FOOT = '╹';
const EDGE = '▀';
/** From the bar to the text. */
const INDENT = 3;
const OUTSIDE_PANEL = /^(?!\s*┃)/;
const PROGRESS = /[■⬝]{4}|\besc (again to )?interrupt/;

/** The run of bars that holds the cursor and ends in a foot: padding, text, padding, agent line. */
function findComposer(screen: Screen): TextArea | undefined {
  const { x, y, visible } = screen.cursor;
  const bar = textAt(screen, y).indexOf(BAR);
  if (!visible || bar < 0 || x < bar + INDENT) return undefined;
  const { fg } = screen.cell(bar, y);
  // A menu on top of the box has a bar too, in another colour.
  const isOutside = (_: string, row: number) => {
    const cell = screen.cell(bar, row);
    return cell.chars !== BAR || cell.fg !== fg;
  };
  const end = findRow(screen, y, 1, isOutside) ?? y;
  // A picker floats over the darkened box, on a background of its own.
  const { bg } = screen.cell(bar + 1, y);
  // On a short screen, the status line is drawn over the agent line, or over the foot but not its edge.
  const isEdge = (cell: Cell) => cell.chars === EDGE && cell.fg === bg;
  const foot = [end, end + 1].find(
    (row) => screen.cell(bar, row).chars === FOOT || cellsAt(screen, row, bar).some(isEdge),
  );
  if (foot === undefined || foot - 3 < y) return undefined;
  const padding = cellsAt(screen, foot - 2, bar + 1);
  const width = padding.findIndex((cell) => cell.bg !== bg || isInk(cell));
  const right = bar + 1 + (width < 0 ? padding.length : width);
  if (x >= right) return undefined;
  const first = Math.min(y, (findRow(screen, y, -1, isOutside) ?? -1) + 2);
  return { first, last: foot - 3, left: bar + INDENT, right: right - 2 };
}

/** The placeholder has the muted colour of the dot in the agent line, and a draft that of the model. */
function showsPlaceholder(screen: Screen, area: TextArea): boolean {
  const agentLine = cellsAt(screen, area.last + 2, area.left, area.right).filter(isInk);
  const dot = agentLine.findIndex((cell) => cell.chars === '·');
  const ink = inkIn(screen, area);
  const isAll = (colour?: Cell) => ink.length > 0 && ink.every((cell) => cell.fg === colour?.fg);
  if (dot >= 0) return agentLine[dot]?.fg !== agentLine[dot + 1]?.fg && isAll(agentLine[dot]);
  // The status line, which is muted too, is drawn over the agent line.
  const covered = screen.cell(area.left - INDENT, area.last + 2).chars !== BAR;
  return covered && isAll(agentLine[0]) && textOf(ink).startsWith('Ask');
}

/** Every cell of the box holds a space, but a typed one has the colour of text. */
function typedSpaces(screen: Screen, area: TextArea): number {
  const filler = screen.cell(area.left - 1, area.first).fg;
  return (
    cellsAt(screen, area.first, area.left, area.right).findLastIndex((cell) => cell.fg !== filler) +
    1
  );
}

function readComposer(screen: Screen, area: TextArea): Reading {
  const rows = {
    first: Math.max(0, area.first - 1),
    last: Math.min(area.last + 4, screen.size.rows - 1),
  };
  const activity = PROGRESS.test(textAt(screen, area.last + 4)) ? 'working' : 'idle';
  const agentLine = textOf(cellsAt(screen, area.last + 2, area.left, area.right)).trim();
  // OpenCode 2 draws its box before it has a model.
  if (agentLine === '') return reading('none', 'starting', 'the box names no agent yet', rows);
  const placeholder = isAtStart(screen, area) && showsPlaceholder(screen, area);
  const draft = placeholder ? { text: '', complete: true } : draftIn(screen, area);
  if (draft.text === '' && !placeholder) draft.text = ' '.repeat(typedSpaces(screen, area));
  if (agentLine === 'Shell') {
    // Its placeholder has nothing on the agent line to be compared with.
    draft.complete &&= draft.text === '' || !isAtStart(screen, area);
    return draftReading(inShellMode(draft), activity, 'the prompt is in shell mode', rows);
  }
  return draft.text === ''
    ? reading('empty', activity, 'the cursor is at the start of an empty box', rows)
    : draftReading(draft, activity, 'the prompt holds a draft', rows);
}

/** The lowest run of bars: an approval with buttons, or a question with a list. */
function requestAt(screen: Screen): Dialog {
  const last = findRow(screen, screen.size.rows - 1, -1, (text) => !OUTSIDE_PANEL.test(text)) ?? 0;
  const above = findRow(screen, last, -1, (text) => OUTSIDE_PANEL.test(text));
  const left = textAt(screen, last).indexOf(BAR) + 1;
  // The sidebar of a wide screen has another background.
  const width = cellsAt(screen, last, left).findIndex(
    ({ bg }) => bg !== screen.cell(left, last).bg,
  );
  const style = {
    top: OUTSIDE_PANEL,
    unpointed: true,
    right: width > 0 ? left + width : undefined,
  };
  const rows = new DialogRows(screen, style);
  for (let y = last; y > (above ?? -1) && !screen.cursor.visible; y--) {
    const choices = buttonsAt(screen, y, left);
    if (choices.length > 0) return { text: rows.textAbove(y), choices };
  }
  const text = rows.textAbove(last + 1);
  // A list in an approval whose buttons are cut off is part of the command.
  const list =
    above === undefined || text.startsWith('△') ? undefined : numberedDialog(screen, style);
  return list && text.startsWith(`${list.text}\n1.`) ? list : { text, choices: [] };
}

function readWithoutComposer(screen: Screen): Reading {
  const rows = nearCursor(screen);
  const { rows: height } = screen.size;
  if (isBlank(screen)) return reading('none', 'starting', 'nothing is drawn yet');
  if (!screen.modes.alternate)
    return reading('none', 'idle', 'the cursor is not in a prompt', rows);
  const text = textBetween(screen, 0, height - 1);
  // A request takes the place of the box, at the bottom, and has no foot.
  const bottom = { first: Math.max(0, height - 8), last: height - 1 };
  if (!text.includes(FOOT) && /^\s*┃/m.test(textBetween(screen, height - 3, height - 1))) {
    return {
      ...reading('dialog', 'blocked', 'a request has taken the place of the prompt', bottom),
      dialog: requestAt(screen),
    };
  }
  if (screen.cursor.visible || /\S {2,}esc\b/.test(text)) {
    const waits = /\/connect to/.test(text);
    const activity = PROGRESS.test(text) ? 'working' : waits ? 'blocked' : 'idle';
    return reading('dialog', activity, 'a picker has the keyboard', rows);
  }
  return reading(
    'none',
    PROGRESS.test(text) ? 'working' : 'idle',
    'the cursor is not in a prompt',
    rows,
  );
}

/** OpenCode shows its cursor on the caret, in a box with a bar down its left side. */
export const readOpenCode: Reader = (screen) => {
  const area = findComposer(screen);
  return area ? readComposer(screen, area) : readWithoutComposer(screen);
};

import type { Activity } from '../../protocol/agent';
import type { Screen } from '../../terminal/screen';
import { numberedDialog } from '../read/choices';
import {
  draftReading,
  nearCursor,
  reading,
  reportedActivity,
  type Reader,
  type Reading,
} from '../read/reading';
import { cellsAt, findRow, isBlank, isInk, textAt, textBetween } from '../read/rows';
import {
  atLeastASpace,
  draftIn,
  inkIn,
  inShellMode,
  isAtStart,
  type TextArea,
} from '../read/text-area';

/** The spinner of the title, and the sparkles that drift through a fresh composer. */
const BRAILLE = /^[\u2800-\u28ff]/;
const STATUS_ROW = /^\S .*\(\d[\dhms ]* • .*\)/m;
const BACKGROUND = /\b\d+ background terminal/;
/** A dialog has no frame. Above it is the transcript, whose entries start with a glyph. */
const DIALOG = { top: /^(\S|\s+[▸•└] )/ };
const SELECTED_OPTION = /^\s*[›>] \d+\. /m;

/** The frame is two rules, a shaded band or nothing, by what the terminal has said of its colours. */
function lastRow(screen: Screen, first: number): number {
  const { y } = screen.cursor;
  const rule = findRow(screen, y + 1, 1, (text) => text.startsWith('─'));
  if (rule !== undefined && textAt(screen, first - 1).startsWith('─')) return rule - 1;
  const { bg } = screen.cell(0, first);
  if (bg !== null) {
    const outside = findRow(screen, y + 1, 1, (_, row) => screen.cell(0, row).bg !== bg);
    return Math.max(y, (outside ?? screen.size.rows) - 2);
  }
  const end = findRow(screen, screen.size.rows - 1, -1, (text) => text !== '') ?? y;
  return Math.max(y, (findRow(screen, end, -1, (text) => text === '') ?? y) - 1);
}

/** The visible cursor, under or after a bold glyph in column 0. */
function findComposer(screen: Screen): TextArea | undefined {
  const { x, y, visible } = screen.cursor;
  if (!visible || x < 2) return undefined;
  const first = findRow(screen, y, -1, (text) => /^[^\s\u2800-\u28ff]/.test(text));
  if (first === undefined) return undefined;
  const glyph = screen.cell(0, first);
  // A search field in the footer follows its dim label, and a draft is never dim.
  const labelled = cellsAt(screen, y, 2, x).some((cell) => cell.dim && isInk(cell));
  if (!/[›»!]/.test(glyph.chars) || !glyph.bold || labelled) return undefined;
  return { first, last: lastRow(screen, first), left: 2, right: screen.size.cols - 1 };
}

function announcedActivity(screen: Screen): Activity | undefined {
  if (screen.title.includes('Action Required')) return 'blocked';
  return reportedActivity(screen, 'codex') ?? (BRAILLE.test(screen.title) ? 'working' : undefined);
}

function activityAt(screen: Screen, area: TextArea, above: string, titled: boolean): Activity {
  const announced = announcedActivity(screen);
  if (announced) return announced;
  if (STATUS_ROW.test(above)) return 'working';
  // Codex draws a composer before it decides to ask for trust, and its status line only after.
  const settled = titled || /[·%]/.test(textBetween(screen, area.last + 2, area.last + 4));
  return settled ? 'idle' : 'starting';
}

function showsPlaceholder(screen: Screen, area: TextArea): boolean {
  if (!isAtStart(screen, area)) return false;
  const ink = inkIn(screen, area);
  return ink.some((cell) => cell.dim) && ink.every((cell) => cell.dim || BRAILLE.test(cell.chars));
}

function readComposer(screen: Screen, area: TextArea, above: string, titled: boolean): Reading {
  const activity = activityAt(screen, area, above, titled);
  const rows = {
    first: Math.max(0, area.first - 1),
    last: Math.min(area.last + 2, screen.size.rows - 1),
  };
  // Under the status row it is still the composer: Codex holds a dialog back after a paste or a key.
  if (activity === 'blocked' && !STATUS_ROW.test(above)) {
    return reading('dialog', activity, 'the cursor is in the answer to a question', rows);
  }
  if (screen.cell(0, area.first).chars === '!') {
    const draft = inShellMode(draftIn(screen, area));
    return draftReading(draft, activity, 'the prompt is in shell mode', rows);
  }
  if (showsPlaceholder(screen, area)) {
    return reading('empty', activity, 'only the dim placeholder follows the prompt', rows);
  }
  return draftReading(
    atLeastASpace(draftIn(screen, area)),
    activity,
    'the prompt holds a draft',
    rows,
  );
}

function readWithoutComposer(screen: Screen, titled: boolean): Reading {
  const { x, y, visible } = screen.cursor;
  const announced = announcedActivity(screen);
  if (isBlank(screen)) return reading('none', 'starting', 'nothing is drawn yet');
  const rows = nearCursor(screen);
  const hasOptions = !visible && SELECTED_OPTION.test(textBetween(screen, y - 20, y + 4));
  const isList = !visible && /^\s+›|\b(enter|esc)\b.*\b(back|cancel)/i.test(textAt(screen, y));
  if (
    announced === 'blocked' ||
    hasOptions ||
    isList ||
    (visible && x > 0 && screen.modes.focusReports)
  ) {
    const activity = announced ?? (titled || !hasOptions ? 'idle' : 'blocked');
    return {
      ...reading('dialog', activity, 'a question or a menu has the keyboard', rows),
      // Only those of a turn take a digit. That for trust does not.
      dialog: numberedDialog(screen, { ...DIALOG, needsEnter: announced !== 'blocked' }),
    };
  }
  return reading('none', announced ?? 'idle', 'the cursor is not in a prompt', rows);
}

/** Codex shows its cursor on the caret, and a dim placeholder whenever the composer is empty. */
export const readCodex: Reader = (screen, { titled }) => {
  const area = findComposer(screen);
  if (!area) return readWithoutComposer(screen, titled);
  const above = textBetween(screen, area.first - 4, area.first - 2);
  const found = readComposer(screen, area, above, titled);
  return { ...found, background: BACKGROUND.test(above) };
};

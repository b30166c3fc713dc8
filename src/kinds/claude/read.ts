import type { Activity } from '../../protocol/agent';
import type { Screen } from '../../terminal/screen';
import { numberedDialog, pointedDialog } from '../read/choices';
import {
  draftReading,
  nearCursor,
  reading,
  reportedActivity,
  reportedMessage,
  type Reader,
  type Reading,
} from '../read/reading';
import { cellsAt, findRow, isBlank, isFaint, isInk, textAt, textBetween } from '../read/rows';
import {
  COLLAPSED,
  draftIn,
  inkIn,
  inShellMode,
  isAtStart,
  type TextArea,
} from '../read/text-area';
import { EMPTY_HINT, footerBelow } from './spaces';

const NO_BREAK_SPACE = '\u00a0';
const RULE = /^─/;
const STARTS_DRAFT = /^(❯|─+ ↑ \d+ )/;
const WORKING_TITLE = /^[◐◑◒◓\u2800-\u28ff]/;
const SPINNER_ROW = /^[·*✢✳✶✻✽] \S.*…/m;
/** A question to the person, by its last line or by the option to answer in one's own words. */
const ASKS = /\?$|\d\. Type something/m;
const DIALOG = { top: /^[─▔]/, parksCursor: true };
const WAITING_APPROVAL = /clear your message/i;
const BACKGROUND = /\b\d+ (shell|background|bash|monitor|(local |sub)?agent|task)/;

/** The rows between two rules that hold the cursor. Only the first has anything in column 0. */
function findComposer(screen: Screen): TextArea | undefined {
  const { x, y } = screen.cursor;
  const startsAtEdge = (text: string) => /^\S/.test(text);
  const edge = findRow(screen, y, -1, startsAtEdge);
  if (x < 2 || edge === undefined) return undefined;
  const below = findRow(screen, y + 1, 1, startsAtEdge);
  // In a low pane, a draft pushes the lower rule off the screen.
  const isCutOff = below === undefined && edge < y && STARTS_DRAFT.test(textAt(screen, edge));
  const bottom = below ?? screen.size.rows;
  if (!isCutOff && !(below !== undefined && RULE.test(textAt(screen, below)))) return undefined;
  const area = { first: edge, last: bottom - 1, left: 2, right: screen.size.cols - 2 };
  if (!RULE.test(textAt(screen, edge))) {
    // The agents view has a look-alike, with a plain space after its glyph.
    const isPrompt = screen.cell(1, edge).chars === NO_BREAK_SPACE;
    return isPrompt && RULE.test(textAt(screen, edge - 1)) ? area : undefined;
  }
  // A tall draft scrolls its glyph away. A dialog between rules has a pointer.
  const pointed = /^\s*❯/m.test(textBetween(screen, edge, bottom));
  return edge < y && !pointed ? { ...area, first: edge + 1 } : undefined;
}

function activityAt(screen: Screen, area: TextArea, footer: string): Activity {
  const above = textBetween(screen, area.first - 6, area.first - 2);
  const interruptible = footer.includes('to interrupt');
  const spins = SPINNER_ROW.test(above);
  const reported = reportedActivity(screen, 'claude');
  // A dev server in the background counts as work in Claude's reports, but the turn is over.
  if (reported === 'working' && !interruptible && !spins && reportsBackground(screen))
    return 'idle';
  if (reported) return reported;
  if (WORKING_TITLE.test(screen.title) || interruptible) return 'working';
  if (WAITING_APPROVAL.test(above) && !EMPTY_HINT.test(footer)) return 'blocked';
  return spins && !screen.title.startsWith('✳') ? 'working' : 'idle';
}

function reportsBackground(screen: Screen): boolean {
  const message = reportedMessage(screen);
  return message.includes('still running') || message.search(BACKGROUND) === 0;
}

/** Why a composer with its caret at the start holds nothing, or undefined if it may hold something. */
function evidenceOfEmpty(screen: Screen, area: TextArea, footer: string): string | undefined {
  const ink = inkIn(screen, area);
  if (ink.length === 0) return area.last === area.first ? 'nothing follows the prompt' : undefined;
  if (COLLAPSED.test(textAt(screen, area.first))) return undefined;
  // The caret is drawn over the first character of ghost text, which ANSI themes draw grey, not dim.
  if (ink.slice(ink.length > 1 ? 1 : 0).every(isFaint)) {
    return 'only faint ghost text follows the prompt';
  }
  const rule = cellsAt(screen, area.last + 1, 0, 1);
  const colourless = rule.every((cell) => cell.fg === null && !cell.dim);
  return colourless && EMPTY_HINT.test(footer)
    ? 'the footer shows the hints of an empty prompt'
    : undefined;
}

function readComposer(screen: Screen, area: TextArea, footer: string, spaces: number): Reading {
  const activity = activityAt(screen, area, footer);
  const rows = { first: area.first - 1, last: Math.min(area.last + 2, screen.size.rows - 1) };
  const glyph = screen.cell(0, area.first);
  if (/[❯>]/.test(glyph.chars) && isAtStart(screen, area) && spaces === 0) {
    const evidence = evidenceOfEmpty(screen, area, footer);
    if (evidence) return reading('empty', activity, evidence, rows);
  }
  const draft = draftIn(screen, area);
  if (glyph.chars === '!') {
    return draftReading(inShellMode(draft), activity, 'the prompt is in shell mode', rows);
  }
  draft.complete &&= isInk(glyph);
  draft.text ||= ' '.repeat(spaces);
  return draftReading(draft, activity, 'the prompt holds a draft', rows);
}

/** Claude's own dialogs ask a question above their options. Before the first title, all of them wait. */
function dialogActivity(screen: Screen): Activity {
  const { y } = screen.cursor;
  const top = findRow(screen, y, -1, (text) => DIALOG.top.test(text)) ?? 0;
  const asks = ASKS.test(textBetween(screen, top, y + 12));
  return (
    reportedActivity(screen, 'claude') ??
    (WORKING_TITLE.test(screen.title) ? 'working' : asks || !screen.title ? 'blocked' : 'idle')
  );
}

function readWithoutComposer(screen: Screen): Reading {
  const { x, y } = screen.cursor;
  const rows = nearCursor(screen);
  if (isBlank(screen)) return reading('none', 'starting', 'nothing is drawn yet');
  const row = textAt(screen, y);
  // A shell that Claude has left behind shows its cursor, and takes no focus reports.
  const running = !screen.cursor.visible || screen.modes.focusReports;
  const pointer = /^ +❯ \S/m.test(textBetween(screen, y - 12, y + 12));
  if (running && (row === '' ? pointer : x > 0)) {
    return {
      ...reading('dialog', dialogActivity(screen), 'a question or a menu has the keyboard', rows),
      dialog: pointedDialog(screen, y, DIALOG) ?? numberedDialog(screen, DIALOG),
    };
  }
  const busy = WORKING_TITLE.test(screen.title) ? 'working' : 'idle';
  return reading(
    'none',
    reportedActivity(screen, 'claude') ?? busy,
    'the cursor is not in a prompt',
    rows,
  );
}

/** Claude Code parks its hidden cursor on the caret, after `❯` and U+00A0, between two rules. */
export const readClaude: Reader = (screen, { claudeSpaces }) => {
  const area = findComposer(screen);
  if (!area) return readWithoutComposer(screen);
  const footer = footerBelow(screen, area.last);
  const background = BACKGROUND.test(footer) || reportsBackground(screen);
  return { ...readComposer(screen, area, footer, claudeSpaces.count), background };
};

import type { Activity } from '../../protocol/agent';
import type { Screen } from '../../terminal/screen';
import { draftReading, nearCursor, reading, type Reader, type Reading } from './reading';
import { reportedActivity } from './reported-activity';
import { cellsAt, findRow, isBlank, isInk, textAt, textBetween } from './rows';
import { draftIn, inkIn, inShellMode, isAtStart, type TextArea } from './text-area';

const NO_BREAK_SPACE = '\u00a0';
const RULE = /^─/;
const WORKING_TITLE = /^[◐◑◒◓\u2800-\u28ff]/;
const SPINNER_ROW = /^[·*✢✳✶✻✽] \S.*…/m;
/** The footer offers these only while nothing at all is typed. */
const EMPTY_HINT = /\? for|← for|to interrupt/;
const WAITING_APPROVAL = /clear your message/i;
const BACKGROUND = /\b\d+ (shell|background|bash|monitor|(local |sub)?agent|task)/;

/** The rows between two rules that hold the cursor. Only the first has anything in column 0. */
function findComposer(screen: Screen): TextArea | undefined {
  const { x, y } = screen.cursor;
  const startsAtEdge = (text: string) => /^\S/.test(text);
  const edge = findRow(screen, y, -1, startsAtEdge);
  const bottom = findRow(screen, y + 1, 1, startsAtEdge);
  if (x < 2 || edge === undefined || bottom === undefined) return undefined;
  if (!RULE.test(textAt(screen, bottom))) return undefined;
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
  const reported = reportedActivity(screen);
  if (reported) return reported;
  const above = textBetween(screen, area.first - 6, area.first - 2);
  if (WORKING_TITLE.test(screen.title) || footer.includes('to interrupt')) return 'working';
  if (WAITING_APPROVAL.test(above) && !EMPTY_HINT.test(footer)) return 'blocked';
  return !screen.title.startsWith('✳') && SPINNER_ROW.test(above) ? 'working' : 'idle';
}

/** Why a composer with its caret at the start holds nothing, or undefined if it may hold something. */
function evidenceOfEmpty(screen: Screen, area: TextArea, footer: string): string | undefined {
  const hinted = EMPTY_HINT.test(footer);
  const ink = inkIn(screen, area);
  if (ink.length === 0) {
    if (area.last > area.first) return undefined;
    // Spaces before which the caret stands show only in that the footer has dropped its hints.
    const spaces = !hinted && /^[^·(]* on$/.test(footer.trim());
    return spaces ? undefined : 'nothing follows the prompt';
  }
  // The caret is drawn over the first character of ghost text, in place of its dimness.
  if (ink.slice(1).every((cell) => cell.dim) && ink.at(-1)?.dim) {
    return 'only dim ghost text follows the prompt';
  }
  const rule = cellsAt(screen, area.last + 1, 0, 1);
  const colourless = rule.every((cell) => cell.fg === null && !cell.dim);
  return colourless && hinted ? 'the footer shows the hints of an empty prompt' : undefined;
}

function readComposer(screen: Screen, area: TextArea, footer: string): Reading {
  const activity = activityAt(screen, area, footer);
  const rows = { first: area.first - 1, last: Math.min(area.last + 2, screen.size.rows - 1) };
  const glyph = screen.cell(0, area.first);
  if (/[❯>]/.test(glyph.chars) && isAtStart(screen, area)) {
    const evidence = evidenceOfEmpty(screen, area, footer);
    if (evidence) return reading('empty', activity, evidence, rows);
  }
  const draft = draftIn(screen, area);
  if (glyph.chars === '!') {
    return draftReading(inShellMode(draft), activity, 'the prompt is in shell mode', rows);
  }
  draft.complete &&= isInk(glyph) && draft.text !== '';
  return draftReading(draft, activity, 'the prompt holds a draft', rows);
}

/** Claude's own dialogs ask a question above their options. Before the first title, all of them wait. */
function dialogActivity(screen: Screen): Activity {
  const { y } = screen.cursor;
  const top = findRow(screen, y, -1, (text) => /^[─▔]/.test(text)) ?? 0;
  const asks = /\?$/m.test(textBetween(screen, top, y - 1));
  return (
    reportedActivity(screen) ??
    (WORKING_TITLE.test(screen.title) ? 'working' : asks || !screen.title ? 'blocked' : 'idle')
  );
}

function readWithoutComposer(screen: Screen): Reading {
  const { x, y } = screen.cursor;
  const rows = nearCursor(screen);
  if (isBlank(screen)) return reading('none', 'starting', 'nothing is drawn yet');
  const row = textAt(screen, y);
  const pointer = /^\s+❯ \S/m.test(textBetween(screen, y - 12, y + 12));
  if ((x > 0 && row !== '') || (pointer && !screen.cursor.visible && row === '')) {
    return reading('dialog', dialogActivity(screen), 'a dialog or a picker has the keyboard', rows);
  }
  const busy = WORKING_TITLE.test(screen.title) ? 'working' : 'idle';
  return reading('none', reportedActivity(screen) ?? busy, 'the cursor is not in a prompt', rows);
}

/** Claude Code parks its hidden cursor on the caret, after `❯` and U+00A0, between two rules. */
export const readClaude: Reader = (screen) => {
  const area = findComposer(screen);
  if (!area) return readWithoutComposer(screen);
  const footer = textBetween(screen, area.last + 2, area.last + 5);
  return { ...readComposer(screen, area, footer), background: BACKGROUND.test(footer) };
};

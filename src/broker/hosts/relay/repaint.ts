// Relay's snapshots on our screens. One has less than the stream had, so only what differs is drawn.
import { isDeepStrictEqual } from 'node:util';
import { Screen, type Cell } from '../../../terminal/screen';
import type { Snapshot } from './wire';

/** Ends half a sequence, and whatever else lost output could have left to spoil the painting. */
const PRELUDE = '\x18\x1b[?2026l\x1b[?6l\x1b[4l\x1b(B\x0f';
const PASTE_ON = '\x1b[?2004h';
const CLEAR = '\x1b[2J';
/** A change of style, or the blanks that end a row. */
const STYLE_OR_PADDING = /\x1b\[[\d;:]*m|(?<! ) +(?=\x1b\[(?:\d+;1H|\?))/g;

/** The snapshot as a program would have written it. It keeps the scrollback, and the modes that Relay omits. */
export function repaintOf({ screen }: Snapshot): string {
  let plain = true;
  // Written blanks would count as typed ones, and would wrap when the screen is made narrower.
  const bytes = screen.replace(STYLE_OR_PADDING, (match) => {
    if (match.startsWith(' ')) return plain ? '' : match;
    plain = /^\x1b\[0?m$/.test(match);
    return match;
  });
  if (!bytes.includes(PASTE_ON) || !bytes.includes(CLEAR)) return PRELUDE + bytes;
  // A line editor turns bracketed paste on before it draws its prompt, which is how the prompt is found.
  return PRELUDE + bytes.replace(PASTE_ON, '').replace(CLEAR, CLEAR + PASTE_ON);
}

/**
 * The rows in which the snapshot differs from a screen of its size, as bytes that draw them: none if
 * the screen has all that the snapshot has. Undefined if a mode, the cursor or the cursor's row differs.
 */
export function patchOf(screen: Screen, snapshot: Snapshot): string | undefined {
  const { cols, rows } = snapshot;
  const theirs = new Screen({ size: { cols, rows }, scrollback: 0 });
  try {
    theirs.write(repaintOf(snapshot));
    const { x, y } = screen.cursor;
    const rowsToDraw = Array.from({ length: rows }, (_, row) => row).filter(
      (row) => !isSameRow(screen, theirs, row),
    );
    // Only the modes that a snapshot sets can be compared.
    const stateOf = snapshot.screen.includes('\x1b[?2004') ? modesOf : caretOf;
    if (!isDeepStrictEqual(stateOf(screen), stateOf(theirs)) || rowsToDraw.includes(y))
      return undefined;
    const drawn = rowsToDraw.map((row) => {
      const [{ ansi = '' } = {}] = theirs.history(theirs.topRow + row, 1);
      return `\x1b[${row + 1};1H\x1b[m\x1b[2K${ansi}`;
    });
    return drawn.length > 0 ? `${PRELUDE}${drawn.join('')}\x1b[${y + 1};${x + 1}H` : '';
  } finally {
    theirs.dispose();
  }
}

function isSameRow(ours: Screen, theirs: Screen, y: number): boolean {
  for (let x = 0; x < ours.size.cols; x++)
    if (!isAlike(ours.cell(x, y), theirs.cell(x, y))) return false;
  return true;
}

function caretOf({ cursor, size }: Screen): unknown[] {
  return [Math.min(cursor.x, size.cols - 1), cursor.y];
}

function modesOf(screen: Screen): unknown[] {
  const { cursor, modes } = screen;
  return [
    ...[caretOf(screen), cursor.visible, modes.mouseTracking, modes.mouseEncoding],
    ...[modes.alternate, modes.bracketedPaste, modes.applicationCursor, modes.focusReports],
  ];
}

/** A snapshot drops combining marks, and every style but these. */
function isAlike(ours: Cell, theirs: Cell): boolean {
  if (ours.chars.codePointAt(0) !== theirs.chars.codePointAt(0)) return false;
  if (ours.bg !== theirs.bg || ours.inverse !== theirs.inverse) return false;
  return ours.chars.trim() === '' || (ours.fg === theirs.fg && ours.bold === theirs.bold);
}

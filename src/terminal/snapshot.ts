import type { Modes } from './modes';
import { Pen } from './pen';
import { END_CLUSTER, Row, WIDE_TAIL } from './row';
import type { BufferName, BufferState, CursorState, Xterm } from './xterm/xterm';

const TAB_WIDTH = 8;
const MOUSE_MODES = { none: 0, x10: 9, vt200: 1000, drag: 1002, any: 1003 };
const SHIFT_TO_CHARSET = ['\x0f', '\x0e', '\x1bn', '\x1bo'];

const moveTo = (x: number, y: number) => `\x1b[${y + 1};${x + 1}H`;
const when = (condition: unknown, bytes: string) => (condition ? bytes : '');

/** Standard sequences that take a freshly reset terminal of the same size to this one's state. */
export function snapshotOf(xterm: Xterm, modes: Modes, title: string): string {
  const normal = xterm.bufferState('normal');
  const alt = xterm.bufferState('alt');
  const buffers = modes.alternate
    ? buffer(xterm, 'normal', normal, '\x1b[?1049h') + buffer(xterm, 'alt', alt)
    : hiddenAlternate(alt) + buffer(xterm, 'normal', normal);

  return when(title, `\x1b]2;${title}\x07`) + buffers + switches(xterm, modes) + cursor(xterm);
}

/** `leave` switches to the other buffer, and saves the cursor as it does so. */
function buffer(xterm: Xterm, name: BufferName, state: BufferState, leave?: string): string {
  const { cols, rows } = xterm.terminal;
  const [top, bottom] = state.margins;
  const margins = when(top > 0 || bottom < rows - 1, `\x1b[${top + 1};${bottom + 1}r`);
  // Saved before the margins are set, since it may lie outside them.
  const saved = savedCursor(state.saved);
  return (
    cells(xterm, name) +
    tabs(state.tabs, cols) +
    kittyStack(state.kittyStack) +
    saved +
    margins +
    (leave ? `\x1b8${leave}${DEFAULT_CURSOR_STATE}\x1b[2J` : '')
  );
}

/** The alternate screen is cleared when it is left, but keeps these for the next visit. */
function hiddenAlternate({ saved, kittyStack: stack }: BufferState): string {
  const kept = savedCursor(saved) + kittyStack(stack);
  return when(kept, `\x1b[?47h${kept}\x1b[?47l`);
}

function cells(xterm: Xterm, name: BufferName): string {
  const { cols, rows } = xterm.terminal;
  const row = new Row(cols);
  let wraps = '';
  let text = '';
  for (let y = 0; y < rows; y++) {
    xterm.readRow(y, row, name);
    if (row.wrapped) wraps += markWrapped(y, cols, rows);
    if (row.length > 0) text += moveTo(0, y) + row.ansi(row.length);
  }
  return wraps + text;
}

/** Only writing past the margin marks a row as wrapped. ECH then takes the blanks back. */
function markWrapped(y: number, cols: number, rows: number): string {
  const edge = moveTo(cols - 1, Math.max(y - 1, 0));
  // The top row has none above it, so the second is marked and moved up.
  return `${edge}  \r\x1b[X${edge}\x1b[X${when(y === 0 && rows > 1, '\x1b[M')}`;
}

function tabs(stops: number[], cols: number): string {
  const usual =
    stops.length === Math.ceil(cols / TAB_WIDTH) && stops.every((x) => x % TAB_WIDTH === 0);
  return when(!usual, `\x1b[3g${stops.map((x) => `\x1b[${x + 1}G\x1bH`).join('')}`);
}

function kittyStack([first, ...pushed]: number[]): string {
  return when(first, `\x1b[=${first}u`) + pushed.map((flags) => `\x1b[>${flags}u`).join('');
}

const DEFAULT_CURSOR_STATE = '\x1b[m\x1b[0"q\x1b(B\x1b)B\x1b*B\x1b+B\x0f\x1b[?6l\x1b[?7h';

function savedCursor(saved: CursorState): string {
  const state = positionModes(saved) + new Pen().change(saved.style) + charsets(saved);
  const bytes = `${state}${moveTo(saved.x, saved.y)}\x1b7${when(state, DEFAULT_CURSOR_STATE)}`;
  return when(state || saved.x || saved.y, bytes);
}

function positionModes({ origin, wraparound }: CursorState): string {
  return when(origin, '\x1b[?6h') + when(!wraparound, '\x1b[?7l');
}

function charsets(state: CursorState): string {
  const designate = (letter: string, slot: number) =>
    when(letter !== 'B', `\x1b${'()*+'[slot]}${letter}`);
  return (
    state.charsets.map(designate).join('') +
    when(state.charsetInUse, SHIFT_TO_CHARSET[state.charsetInUse] ?? '')
  );
}

function switches(xterm: Xterm, modes: Modes): string {
  const { terminal } = xterm;
  const { visible, shape } = xterm.cursor;
  const privateModes = [
    modes.applicationCursor && 1,
    terminal.modes.reverseWraparoundMode && 45,
    MOUSE_MODES[modes.mouseTracking],
    modes.focusReports && 1004,
    modes.mouseEncoding === 'sgr' && 1006,
    modes.bracketedPaste && 2004,
    modes.synchronized && 2026,
  ];
  return (
    privateModes.map((mode) => when(mode, `\x1b[?${mode}h`)).join('') +
    when(modes.applicationKeypad, '\x1b=') +
    when(modes.modifyOtherKeys, `\x1b[>4;${modes.modifyOtherKeys}m`) +
    when(terminal.options.convertEol, '\x1b[20h') +
    when(!visible, '\x1b[?25l') +
    when(shape, `\x1b[${shape} q`)
  );
}

/**
 * No sequence puts the cursor past the last column, or lets a mark join the character before it.
 * Both come of writing that character, so it is written again, as late as its state allows.
 */
function cursor(xterm: Xterm): string {
  const state = xterm.cursorState();
  const { cols, modes } = xterm.terminal;
  const y = state.origin ? state.y - xterm.margins[0] : state.y;
  const pen = new Pen();
  const writing = () =>
    pen.change(state.style) + charsets(state) + when(modes.insertMode, '\x1b[4h');
  if (state.x < cols && !(xterm.isAfterCharacter && state.x > 0)) {
    return positionModes(state) + moveTo(state.x, y) + writing();
  }
  const row = xterm.readRow(state.y, new Row(cols));
  const x = state.x - (row.content(state.x - 1) === WIDE_TAIL ? 2 : 1);
  const start = positionModes(state) + moveTo(x, y);
  if (!xterm.isAfterCharacter)
    return start + pen.change(row.style(x)) + row.chars(x) + END_CLUSTER + writing();
  return start + when(modes.insertMode, `\x1b[${state.x - x}P`) + writing() + row.chars(x);
}

// What `capture-pane` gives, as the bytes that a program would have written to draw it.
// Every string here has one character for each byte.
import type { Size } from '../../../protocol/agent';
import { Screen } from '../../../terminal/screen';
import type { Reply } from './control-client';
import { formatOf, parseFacts, sizeOf } from './facts';

/** A format that this tmux does not know is empty. */
const STATE = {
  cols: 'pane_width',
  rows: 'pane_height',
  x: 'cursor_x',
  y: 'cursor_y',
  historyRows: 'history_size',
  alternate: 'alternate_on',
  savedX: 'alternate_saved_x',
  savedY: 'alternate_saved_y',
  top: 'scroll_region_upper',
  bottom: 'scroll_region_lower',
  insert: 'insert_flag',
  keypad: 'keypad_flag',
  applicationCursor: 'keypad_cursor_flag',
  wraps: 'wrap_flag',
  cursor: 'cursor_flag',
  clicks: 'mouse_standard_flag',
  drags: 'mouse_button_flag',
  moves: 'mouse_all_flag',
  sgrMouse: 'mouse_sgr_flag',
  bracketedPaste: 'bracket_paste_flag',
  command: 's/[|]/-/:pane_current_command',
  title: '?#{==:#{pane_title},#{host}},,#{pane_title}',
};
export type PaneState = Record<keyof typeof STATE, string>;

const PRIVATE_MODES = {
  applicationCursor: 1,
  wraps: 7,
  cursor: 25,
  clicks: 1000,
  drags: 1002,
  moves: 1003,
  sgrMouse: 1006,
};
/** A capture marks line-drawing characters with SO and SI, which mean the second character set. */
const PLAIN = '\x1b[m\x1b(B\x1b)0\x0f';
/** Not a full reset, which would lose the modes that tmux does not tell. */
const CLEAR = `\x18\x1b[?2026l\x1b[?1049l\x1b[?6l\x1b[?7h\x1b[4l\x1b[r${PLAIN}\x1b[H\x1b[2J\x1b[3J`;
const STYLE = /\x1b\[([\d;:]*)m/g;
const STYLE_OR_LINK = /\x1b\[[\d;:]*m|\x1b\]8;.*?\x1b\\/g;

const moveTo = (x: unknown, y: unknown) => `\x1b[${Number(y) + 1};${Number(x) + 1}H`;
const asBytes = (text: string) => Buffer.from(text).toString('latin1');

export function askState(pane: string): string {
  return `display-message -p -t ${pane} ${formatOf(STATE)}`;
}

export function parseState(lines?: string[]): PaneState {
  const [state] = parseFacts(STATE, lines);
  if (!state?.cols) throw new Error('tmux has no such pane');
  return state;
}

/** The history, the screen behind an alternate one, the screen, and an unfinished sequence. */
export function askEverything(pane: string, historyRows: number): string[] {
  const captures = [`-eJ -S -${historyRows} -E -1`, '-eJaq', '-eJ', '-PC'];
  return captures.map((flags) => `capture-pane -p -t ${pane} ${flags}`);
}

/** For a tmux that does not say. A wrong guess costs little, since tmux itself brackets each paste or does not. */
export function guessBracketedPaste({ alternate, command }: PaneState, isAgent: boolean): boolean {
  return isAgent || alternate === '1' || /^(bash|zsh|fish)/.test(command);
}

/** Draws the reply to `askEverything` over whatever a screen of that size has. */
export function drawEverything(state: PaneState, reply: Reply, bracketedPaste: boolean): string {
  const [history = [], hidden = [], shown = [], [unfinished = ''] = []] = reply;
  const lines = (captured: string[]) => unpadded(captured).join('\r\n') + PLAIN;
  // A line editor turns bracketed paste on before it draws its prompt, which is how the prompt is found.
  const start = `\x1b[?2004l${CLEAR}${bracketedPaste ? '\x1b[?2004h' : ''}`;
  const above = state.historyRows === '0' ? '' : `${lines(history)}\r\n`;
  const behind =
    state.alternate === '1'
      ? `${lines(hidden)}${moveTo(state.savedX, state.savedY)}\x1b[?1049h\x1b[H`
      : '';
  const modes = Object.entries(PRIVATE_MODES).map(([name, mode]) => ({
    mode,
    on: state[name as keyof PaneState] === '1',
  }));
  return [
    start + above + behind + lines(shown),
    // Turning one mouse mode off turns them all off.
    ...modes
      .sort((a, b) => Number(a.on) - Number(b.on))
      .map(({ mode, on }) => `\x1b[?${mode}${on ? 'h' : 'l'}`),
    state.keypad === '1' ? '\x1b=' : '\x1b>',
    state.insert === '1' ? '\x1b[4h' : '',
    state.title && `\x1b]2;${asBytes(state.title)}\x07`,
    `\x1b[${Number(state.top) + 1};${Number(state.bottom) + 1}r${moveTo(state.x, state.y)}`,
    unfinished.replace(/\\([0-7]{3})/g, (_, digits: string) =>
      String.fromCharCode(parseInt(digits, 8)),
    ),
  ].join('');
}

export function askRows(pane: string): string {
  return `capture-pane -p -t ${pane} -eN`;
}

/** Draws the rows whose text is not that of `askRows`, and puts the cursor right. Empty if all is alike. */
export function drawDifference(screen: Screen, state: PaneState, rows: string[]): string {
  const plain = (row: string) => Buffer.from(row.replace(STYLE_OR_LINK, ''), 'latin1').toString();
  const suspect = rows.some((row, y) => plain(row).trimEnd() !== screen.rowText(y).trimEnd());
  const drawn = suspect ? differingRows(screen, sizeOf(state), rows) : '';
  const last = screen.size.cols - 1;
  const { x, y } = screen.cursor;
  const moved = Math.min(x, last) !== Math.min(Number(state.x), last) || y !== Number(state.y);
  return (drawn && `\x1b7${drawn}\x1b8`) + (moved ? moveTo(state.x, state.y) : '');
}

/** A tab or a line-drawing character is spelled otherwise in a capture, so the rows are drawn to be compared. */
function differingRows(screen: Screen, size: Size, rows: string[]): string {
  const theirs = new Screen({ size, scrollback: 0 });
  try {
    const placed = unpadded(rows).map((row, y) => moveTo(0, y) + row);
    theirs.write(Buffer.from(`${PLAIN}\x1b[?7l${placed.join('')}`, 'latin1'));
    const drawn = theirs.history(theirs.topRow, size.rows).map(({ ansi }, y) => {
      const alike = theirs.rowText(y).trimEnd() === screen.rowText(y).trimEnd();
      return alike ? '' : `${moveTo(0, y)}${PLAIN}\x1b[2K${asBytes(ansi)}`;
    });
    return drawn.join('');
  } finally {
    theirs.dispose();
  }
}

/** tmux gives erased cells as spaces, which would count as typed. Those with a colour are kept. */
function unpadded(lines: string[]): string[] {
  let [inverse, background] = [false, false];
  return lines.map((line) => {
    for (const [, parameters = ''] of line.matchAll(STYLE)) {
      for (const code of parameters.replace(/\b([345]8);(5;\d+|2;\d+;\d+;\d+)/g, '$1').split(';')) {
        if (/^(0?|7|27)$/.test(code)) inverse = code === '7';
        if (/^(0?|4\d|10\d)$/.test(code)) background = /^(4[0-8]|10\d)$/.test(code);
      }
    }
    let end = line.length;
    while (!inverse && !background && line[end - 1] === ' ') end--;
    return line.slice(0, end);
  });
}

import { Unicode11Addon } from '@xterm/addon-unicode11';
import xterm from '@xterm/headless';

const FLAGS = [
  'bold',
  'dim',
  'italic',
  'underline',
  'blink',
  'inverse',
  'invisible',
  'strike',
  'overline',
];

/** An emulator that shares no code with ours. Its cells are given as `describeCells` gives ours. */
export class StockTerminal {
  terminal;

  constructor(size, scrollback = 0) {
    this.terminal = new xterm.Terminal({
      ...size,
      scrollback,
      allowProposedApi: true,
      logLevel: 'off',
    });
    this.terminal.loadAddon(new Unicode11Addon());
    this.terminal.unicode.activeVersion = '11';
  }

  write(data) {
    this.terminal._core.writeSync(data);
  }

  get cursor() {
    const { cursorX, cursorY } = this.terminal.buffer.active;
    return { x: Math.min(cursorX, this.terminal.cols - 1), y: cursorY };
  }

  /** The scrollback and the screen. */
  lines() {
    const buffer = this.terminal.buffer.active;
    return Array.from({ length: buffer.length }, (_, y) =>
      buffer.getLine(y).translateToString().trimEnd(),
    );
  }

  cell(x, y) {
    const buffer = this.terminal.buffer.active;
    const cell = buffer.getLine(buffer.baseY + y).getCell(x);
    const colour = (value, rgb) =>
      rgb ? `#${value.toString(16).padStart(6, '0')}` : value < 0 ? null : value;
    const bg = colour(cell.getBgColor(), cell.isBgRGB());
    const width = cell.getWidth();
    if (!cell.getChars()) return { chars: width ? ' ' : '', width, fg: null, bg };
    return {
      chars: cell.getChars(),
      width,
      fg: colour(cell.getFgColor(), cell.isFgRGB()),
      bg,
      bold: cell.isBold(),
      dim: cell.isDim(),
      italic: cell.isItalic(),
      // Not isUnderline(), which also counts the dashes that it draws under a link.
      underline: cell.getUnderlineStyle(),
      blink: cell.isBlink(),
      inverse: cell.isInverse(),
      invisible: cell.isInvisible(),
      strike: cell.isStrikethrough(),
      overline: cell.isOverline(),
    };
  }
}

/** One string a row, which is quick to compare and shows where two screens differ. */
export function describeCells(source, { cols, rows }) {
  return Array.from({ length: rows }, (_, y) => {
    let text = '';
    let last = '';
    for (let x = 0; x < cols; x++) {
      const cell = source.cell(x, y);
      if (cell.width === 0) continue;
      let look = `${cell.fg ?? ''}/${cell.bg ?? ''}`;
      for (const flag of FLAGS) if (cell[flag]) look += ` ${flag}`;
      text += (look === last ? '' : `‹${look}›`) + cell.chars + (cell.width === 2 ? '˒' : '');
      last = look;
    }
    return text;
  });
}

/** Everything that a `Screen` shows of itself, but its scrollback. */
export function stateOf(screen) {
  const { cols, rows } = screen.size;
  const extras = [];
  for (let y = 0; y < rows; y++) {
    if (screen.isWrapped(y)) extras.push(`${y} wrapped`);
    for (let x = 0; x < cols; x++) {
      const { link, underlineShape, underlineColour, width } = screen.cell(x, y);
      if (width && (link || underlineShape || underlineColour !== null)) {
        extras.push(`${x},${y} ${link} ${underlineShape} ${underlineColour}`);
      }
    }
  }
  const { cursor, modes, title } = screen;
  return { cells: describeCells(screen, screen.size), extras, cursor, modes, title };
}

// What a snapshot needs besides the cells, and the emulator's public API does not tell.
import headless from '@xterm/headless';
import { LINKED, PLAIN, type Style, UNDERLINE } from '../style';
import { readStyle, underlineColour } from './cells';
import { type BufferName, type Charset, type Core, coreOf } from './internals';

/** What `ESC 7` saves. Each charset is the letter that designates it. */
export interface CursorState {
  x: number;
  y: number;
  style: Style;
  charsets: string[];
  charsetInUse: number;
  origin: boolean;
  wraparound: boolean;
}

export interface BufferState {
  saved: CursorState;
  margins: [top: number, bottom: number];
  tabs: number[];
  /** The kitty keyboard flags that were pushed, and last the current ones. */
  kittyStack: number[];
}

/** Here `x` is one past the last column when the next character will wrap. */
export function cursorState(core: Core): CursorState {
  const { x, y } = core.buffers.active;
  const { charsets, glevel } = core._charsetService;
  const { origin, wraparound } = core.coreService.decPrivateModes;
  const { fg, bg, extended } = core._inputHandler._curAttrData;
  const style = readStyle(fg, bg, extended, { ...PLAIN });
  // A colour that was chosen ahead of its underline.
  if (!(fg & UNDERLINE)) style.underline = underlineColour(extended);
  return {
    x,
    y,
    style,
    charsets: designators(charsets),
    charsetInUse: glevel,
    origin,
    wraparound,
  };
}

export function bufferState(core: Core, name: BufferName): BufferState {
  const buffer = core.buffers[name];
  const kitty = core.coreService.kittyKeyboard;
  const prefix = name === 'alt' ? 'alt' : 'main';
  const { fg, bg, extended } = buffer.savedCurAttrData;
  return {
    saved: {
      x: buffer.savedX,
      y: buffer.savedY,
      style: { ...readStyle(fg, bg, extended, { ...PLAIN }), bg: bg & ~LINKED, link: '' },
      charsets: designators(buffer.savedCharsets),
      charsetInUse: buffer.savedGlevel,
      origin: buffer.savedOriginMode,
      wraparound: buffer.savedWraparoundMode,
    },
    margins: [buffer.scrollTop, buffer.scrollBottom],
    tabs: Object.keys(buffer.tabs)
      .map(Number)
      .filter((x) => x < core._bufferService.cols),
    kittyStack: [
      ...kitty[`${prefix}Stack`],
      buffer === core.buffers.active ? kitty.flags : kitty[`${prefix}Flags`],
    ],
  };
}

/** The emulator keeps only a charset's table, so a scratch one is asked for the table of each letter. */
let charsetLetters: Map<Charset, string> | undefined;

function designators(charsets: Charset[]): string[] {
  return [0, 1, 2, 3].map((slot) => {
    if (!charsets[slot]) return 'B';
    charsetLetters ??= readCharsetLetters();
    return charsetLetters.get(charsets[slot]) ?? 'B';
  });
}

function readCharsetLetters(): Map<Charset, string> {
  const scratch = new headless.Terminal({ cols: 2, rows: 1, scrollback: 0 });
  const core = coreOf(scratch);
  const letters = new Map<Charset, string>();
  for (const letter of '0A4C5RQKYE6ZH7=') {
    core._inputHandler.parse(`\x1b(${letter}`);
    letters.set(core._charsetService.charset, letter);
  }
  scratch.dispose();
  return letters;
}

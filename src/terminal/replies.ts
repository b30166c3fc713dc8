import { BACKGROUND, COLOUR_OSCS, colourRequests, type OwnColours } from './own-colours';
import { isLight, paletteColour, parseColour, spellColour } from './palette';
import { describeStyle } from './pen';
import type { Xterm } from './xterm/xterm';

/** Each as `rgb:rrrr/gggg/bbbb`. */
export interface Colours {
  foreground: string;
  background: string;
}

/** Until a terminal has told its own: light on dark, as most are. */
export const DEFAULT_COLOURS: Colours = {
  foreground: 'rgb:e5e5/e5e5/e5e5',
  background: 'rgb:0000/0000/0000',
};

/** Until a terminal has told its own. tmux assumes the same. */
export const DEFAULT_CELL_PIXELS = { width: 16, height: 32 };

/** The modes that the emulator knows, but whose effect would never reach the program. */
export const REFUSED_MODES = [1016, 2031];
/** The wheel always scrolls the alternate screen, and the width table always forms clusters. */
const PERMANENT_MODES = [1007, 2027];
const BLINKING_MODE = 12;

interface Asked {
  colours: Colours;
  cellPixels: { width: number; height: number };
  modes: { modifyOtherKeys: number };
}

type Reply = (data: string) => void;

/** Answers a program's queries: those that the emulator answers itself, and those that it leaves. */
export function answerQueries(xterm: Xterm, screen: Asked, own: OwnColours, reply: Reply): void {
  const answer = (data: string) => (reply(data), true);
  const { terminal } = xterm;
  terminal.onData(reply);

  xterm.onCsi(
    { prefix: '>', final: 'q' },
    ({ params }) => !params[0] && answer('\x1bP>|agents\x1b\\'),
  );
  xterm.onCsi(
    { prefix: '?', final: 'm' },
    ({ params }) => params[0] === 4 && answer(`\x1b[>4;${screen.modes.modifyOtherKeys}m`),
  );
  xterm.onCsi({ prefix: '?', intermediates: '$', final: 'p' }, ({ params: [mode = 0] }) => {
    if (mode === BLINKING_MODE) return answer(`\x1b[?${mode};${2 - (xterm.cursor.shape % 2)}$y`);
    if (PERMANENT_MODES.includes(mode)) return answer(`\x1b[?${mode};3$y`);
    return REFUSED_MODES.includes(mode) && answer(`\x1b[?${mode};0$y`);
  });
  // The emulator's own answer ignores origin mode, and names a column past the last before a wrap.
  for (const prefix of ['', '?']) {
    xterm.onCsi({ prefix, final: 'n' }, ({ params }) => {
      if (params[0] !== 6) return false;
      const { x, y } = xterm.cursor;
      const top = terminal.modes.originMode ? xterm.margins[0] : 0;
      return answer(`\x1b[${prefix}${y - top + 1};${x + 1}R`);
    });
  }
  xterm.onCsi({ final: 't' }, ({ params: [what = 0] }) => {
    const { width, height } = screen.cellPixels;
    const { cols, rows } = terminal;
    const pixels = `${rows * height};${cols * width}`;
    const cells = `${rows};${cols}`;
    const size = { 14: pixels, 15: pixels, 16: `${height};${width}`, 18: cells, 19: cells }[what];
    return size !== undefined && answer(`\x1b[${what - 10};${size}t`);
  });
  // DECRQSS. The emulator answers for the margins, and would give the default for these two.
  terminal.parser.registerDcsHandler({ intermediates: '$', final: 'q' }, (setting) => {
    if (setting === ' q') return answer(`\x1bP1$r${xterm.cursor.shape} q\x1b\\`);
    return setting === 'm' && answer(`\x1bP1$r${describeStyle(xterm.cursorState().style)}m\x1b\\`);
  });
  // XTGETTCAP: no capability is told this way.
  terminal.parser.registerDcsHandler({ intermediates: '+', final: 'q' }, () =>
    answer('\x1bP0+r\x1b\\'),
  );
  answerColours(xterm, screen, own, reply);
}

function answerColours(xterm: Xterm, screen: Asked, own: OwnColours, reply: Reply): void {
  const colourOf = (slot: number): number => {
    const { foreground, background } = screen.colours;
    const usual = slot === BACKGROUND ? background : foreground;
    return own.get(slot) ?? (slot < 256 ? paletteColour(slot) : (parseColour(usual) ?? 0));
  };
  for (const id of COLOUR_OSCS) {
    xterm.terminal.parser.registerOscHandler(id, (data) => {
      const ending = data.endsWith(ENDED_BY_BELL) ? '\x07' : '\x1b\\';
      for (const { slot, name, value } of colourRequests(id, data)) {
        if (value === '?') reply(`\x1b]${name};${spellColour(colourOf(slot))}${ending}`);
      }
      return false;
    });
  }
  xterm.onCsi({ prefix: '?', final: 'n' }, ({ params }) => {
    if (params[0] === 996) reply(`\x1b[?997;${isLight(colourOf(BACKGROUND)) ? 2 : 1}n`);
    return false;
  });
}

const QUESTION_MARK = 0x3f;
const ENDED_BY_BELL = ';bell';

/**
 * Gemini CLI asks for modifyOtherKeys with a malformed sequence, which the parser would skip. And
 * an answer about a colour ends as its query did, which the parser would not tell.
 */
export function respellQueries(bytes: Buffer): Buffer {
  if (!bytes.includes(QUESTION_MARK) || !(bytes.includes('?m') || bytes.includes('?\x07')))
    return bytes;
  const respelt = bytes
    .toString('latin1')
    .replaceAll('\x1b[>4;?m', '\x1b[?4m')
    .replace(/(\x1b\](?:4|1[012]);[ -~]*\?)\x07/g, `$1${ENDED_BY_BELL}\x07`);
  return Buffer.from(respelt, 'latin1');
}

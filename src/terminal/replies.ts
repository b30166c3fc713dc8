import { paletteColour } from './palette';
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

/** The modes that the emulator knows, but whose effect would never reach the program. */
export const REFUSED_MODES = [1016, 2031];
/** Grapheme clusters, which the width table always forms. */
const CLUSTER_MODE = 2027;

interface Asked {
  colours: Colours;
  modes: { modifyOtherKeys: number };
}

/** Answers a program's queries: those that the emulator answers itself, and those that it leaves. */
export function answerQueries(xterm: Xterm, screen: Asked, reply: (data: string) => void): void {
  const answer = (data: string) => (reply(data), true);
  const { parser } = xterm.terminal;
  xterm.terminal.onData(reply);

  xterm.onCsi(
    { prefix: '>', final: 'q' },
    ({ params }) => !params[0] && answer('\x1bP>|agents\x1b\\'),
  );
  xterm.onCsi(
    { prefix: '?', final: 'm' },
    ({ params }) => params[0] === 4 && answer(`\x1b[>4;${screen.modes.modifyOtherKeys}m`),
  );
  xterm.onCsi({ prefix: '?', intermediates: '$', final: 'p' }, ({ params: [mode = 0] }) => {
    if (mode === CLUSTER_MODE) return answer(`\x1b[?${mode};3$y`);
    return REFUSED_MODES.includes(mode) && answer(`\x1b[?${mode};0$y`);
  });
  // The emulator's own answer ignores origin mode, and names a column past the last before a wrap.
  xterm.onCsi({ final: 'n' }, ({ params }) => {
    if (params[0] !== 6) return false;
    const { x, y } = xterm.cursor;
    const top = xterm.terminal.modes.originMode ? xterm.margins[0] : 0;
    return answer(`\x1b[${y - top + 1};${x + 1}R`);
  });
  // XTGETTCAP: no capability is told this way.
  parser.registerDcsHandler({ intermediates: '+', final: 'q' }, () => answer('\x1bP0+r\x1b\\'));

  for (const first of [10, 11, 12]) {
    parser.registerOscHandler(first, (data) => {
      const { foreground, background } = screen.colours;
      const colours = [foreground, background, foreground].slice(first - 10);
      data.split(';', colours.length).forEach((slot, i) => {
        if (slot === '?') reply(`\x1b]${first + i};${colours[i]}\x1b\\`);
      });
      return true;
    });
  }
  parser.registerOscHandler(4, (data) => {
    for (const [, index] of data.matchAll(/(?<=^|;)(\d{1,3});\?/g)) {
      if (Number(index) < 256)
        reply(`\x1b]4;${index};${xColour(paletteColour(Number(index)))}\x1b\\`);
    }
    return true;
  });
}

const MISSPELT_QUERY = '\x1b[>4;?m';
const MISSPELT_ENDING = Buffer.from('?m');

/** Gemini CLI asks for modifyOtherKeys with a malformed sequence, which the parser would skip. */
export function respellQueries(bytes: Buffer): Buffer {
  if (!bytes.includes(MISSPELT_ENDING)) return bytes;
  return Buffer.from(bytes.toString('latin1').replaceAll(MISSPELT_QUERY, '\x1b[?4m'), 'latin1');
}

function xColour(rgb: number): string {
  const channel = (shift: number) =>
    (((rgb >> shift) & 0xff) * 0x101).toString(16).padStart(4, '0');
  return `rgb:${channel(16)}/${channel(8)}/${channel(0)}`;
}

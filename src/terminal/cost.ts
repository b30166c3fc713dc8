// Bounds on the work that a few bytes of output can cause.
import type { Size } from '../protocol/agent';
import type { Xterm } from './xterm/xterm';

const ESC = 0x1b;
/** The last byte of CSI as one character. */
const C1_CSI = 0x9b;
/** Programs repeat a character within a row. This fills a screen of ordinary size. */
const MAX_REPEATS = 4096;
/** A sequence of a few bytes can write every cell, so a piece is the shorter the larger the screen. */
const PIECE_BYTES_TIMES_CELLS = 256 * 10_000;
const PIECE_BYTES = { least: 8, most: 512 };
/** Without sequences, a byte writes one row at most. */
const TEXT_PIECE_FACTOR = 64;

/** How much of this output can be parsed in a few tens of milliseconds, whatever it holds. */
export function pieceLength(bytes: Uint8Array, { cols, rows }: Size): number {
  const fitting = Math.floor(PIECE_BYTES_TIMES_CELLS / (cols * rows));
  const length = Math.max(PIECE_BYTES.least, Math.min(fitting, PIECE_BYTES.most));
  if (bytes.length <= length) return length;
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return buffer.includes(ESC) || buffer.includes(C1_CSI) ? length : length * TEXT_PIECE_FACTOR;
}

/** The emulator loops as often as a count says, although more than a screenful changes nothing. */
export function clampCounts(xterm: Xterm): void {
  const { terminal } = xterm;
  const clamp = (finals: string, limit: () => number) => {
    for (const final of finals) {
      xterm.onCsi({ final }, ({ params }) => {
        params[0] = Math.min(params[0] ?? 0, limit());
        return false;
      });
    }
  };
  clamp('LMT^', () => terminal.rows);
  clamp('IZ', () => terminal.cols);
  clamp('b', () => Math.min(terminal.cols * terminal.rows, MAX_REPEATS));
  // Scrolled as by line feeds, so that the rows reach the scrollback.
  xterm.onCsi({ final: 'S' }, ({ params }) => {
    const [top, bottom] = xterm.margins;
    xterm.scrollUp(Math.min(params[0] || 1, bottom - top + 1));
    return true;
  });
}

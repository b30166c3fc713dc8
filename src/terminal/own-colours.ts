import { parseColour, spellColour } from './palette';
import { CELL_WORDS, Row } from './row';
import { COLOUR, COLOUR_MODE, RGB } from './style';
import type { Xterm } from './xterm/xterm';

// A slot is an index of the palette, or one of these three. Each has an OSC number of its own.
export const FOREGROUND = 256;
export const BACKGROUND = 257;
export const CURSOR = 258;
const PALETTE_OSC = 4;
const FOREGROUND_OSC = 10;
export const COLOUR_OSCS = [PALETTE_OSC, 10, 11, 12];
/** Added to the number that sets a colour, it gives the one that resets it. */
const RESET = 100;

const nameOf = (slot: number) =>
  slot < FOREGROUND ? `${PALETTE_OSC};${slot}` : `${slot - FOREGROUND + FOREGROUND_OSC}`;
const slotOf = (id: number) => id - FOREGROUND_OSC + FOREGROUND;

/** What one OSC string says of each slot: a colour, or `?`. `name` is how an answer begins. */
export function colourRequests(id: number, data: string) {
  const requests =
    id === PALETTE_OSC
      ? [...data.matchAll(/(?<=^|;)(\d{1,3});([^;]+)/g)]
          .map(([, index, value = '']) => ({ slot: Number(index), value }))
          .filter(({ slot }) => slot < FOREGROUND)
      : data
          .split(';', CURSOR - slotOf(id) + 1)
          .map((value, i) => ({ slot: slotOf(id) + i, value }));
  return requests.map((request) => ({ ...request, name: nameOf(request.slot) }));
}

/** The colours that a program has redefined. They hold in its own pane, and not in the terminal. */
export class OwnColours {
  private readonly colours = new Map<number, number>();
  private painted?: Row;

  constructor(xterm: Xterm) {
    const { colours } = this;
    const follow = (id: number, change: (data: string) => void) =>
      xterm.terminal.parser.registerOscHandler(id, (data) => {
        change(data);
        xterm.changes.mark();
        return true;
      });
    for (const id of COLOUR_OSCS) {
      follow(id, (data) => {
        for (const { slot, value } of colourRequests(id, data)) {
          const rgb = parseColour(value);
          if (rgb !== undefined) colours.set(slot, rgb);
        }
      });
      follow(id + RESET, (data) => {
        const palette = data ? data.split(';').map(Number) : [...colours.keys()];
        const slots = id === PALETTE_OSC ? palette.filter((s) => s < FOREGROUND) : [slotOf(id)];
        for (const slot of slots) colours.delete(slot);
      });
    }
  }

  /** 0xRRGGBB. */
  get(slot: number): number | undefined {
    return this.colours.get(slot);
  }

  reset(): void {
    this.colours.clear();
  }

  /** What sets the same colours in another screen. */
  sequences(): string {
    return [...this.colours]
      .map(([slot, rgb]) => `\x1b]${nameOf(slot)};${spellColour(rgb)}\x07`)
      .join('');
  }

  /** The row as it is to be drawn. The result is good until the next call. */
  apply(row: Row): Row {
    if (this.colours.size === 0) return row;
    if (this.painted?.cols !== row.cols) this.painted = new Row(row.cols);
    const { painted } = this;
    const { words } = painted;
    painted.copy(0, row, 0, (painted.length = row.cols));
    for (let at = 0; at < words.length; at += CELL_WORDS) {
      words[at + 1] = this.recolour(words[at + 1] ?? 0, FOREGROUND);
      words[at + 2] = this.recolour(words[at + 2] ?? 0, BACKGROUND);
    }
    return painted;
  }

  private recolour(word: number, usual: number): number {
    const mode = word & COLOUR_MODE;
    const rgb = mode === RGB ? undefined : this.colours.get(mode ? word & 0xff : usual);
    return rgb === undefined ? word : (word & ~COLOUR) | RGB | rgb;
  }
}

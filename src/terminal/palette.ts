import { BASIC, COLOUR, COLOUR_MODE, INDEXED, RGB } from './style';

/** How many colours a terminal shows. */
export type ColourDepth = 'truecolor' | '256' | '16' | 'none';

/** xterm's defaults. A person's theme differs, but keeps the hues. */
const BASIC_COLOURS = [
  0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5, 0x7f7f7f,
  0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
];
const CUBE_START = 16;
const GREYS_START = 232;

const cubeLevel = (step: number) => (step === 0 ? 0 : 55 + step * 40);
const cubeStep = (level: number) => (level < 48 ? 0 : Math.max(1, Math.round((level - 55) / 40)));
const red = (rgb: number) => rgb >> 16;
const green = (rgb: number) => (rgb >> 8) & 0xff;
const blue = (rgb: number) => rgb & 0xff;

/** The 0xRRGGBB of an entry of the 256-colour palette. */
export function paletteColour(index: number): number {
  if (index >= GREYS_START) return (8 + (index - GREYS_START) * 10) * 0x010101;
  if (index < CUBE_START) return BASIC_COLOURS[index] ?? 0;
  const level = (weight: number) => cubeLevel(Math.floor((index - CUBE_START) / weight) % 6);
  return (level(36) << 16) | (level(6) << 8) | level(1);
}

/** The 0xRRGGBB of a colour in one of X11's spellings, `rgb:ff/80/00` and `#ff8000`. */
export function parseColour(text: string): number | undefined {
  const [, hex] = /^#((?:[\da-f]{3}){1,4})$/i.exec(text) ?? [];
  const channels =
    hex?.match(new RegExp(`.{${hex.length / 3}}`, 'g')) ??
    /^rgb:([\da-f]{1,4})\/([\da-f]{1,4})\/([\da-f]{1,4})$/i.exec(text)?.slice(1);
  return channels?.reduce(
    (rgb, digits) => (rgb << 8) | parseInt(digits.repeat(2).slice(0, 2), 16),
    0,
  );
}

/** As a terminal reports a colour. */
export function spellColour(rgb: number): string {
  const channels = [red, green, blue].map((channel) => channel(rgb) * 0x101);
  return `rgb:${channels.map((level) => level.toString(16).padStart(4, '0')).join('/')}`;
}

export function isLight(rgb: number): boolean {
  return 0.299 * red(rgb) + 0.587 * green(rgb) + 0.114 * blue(rgb) > 127;
}

function distance(rgb: number, index: number): number {
  const other = paletteColour(index);
  return (
    (red(rgb) - red(other)) ** 2 + (green(rgb) - green(other)) ** 2 + (blue(rgb) - blue(other)) ** 2
  );
}

function nearestIndexed(rgb: number): number {
  const cube =
    CUBE_START + 36 * cubeStep(red(rgb)) + 6 * cubeStep(green(rgb)) + cubeStep(blue(rgb));
  const mean = (red(rgb) + green(rgb) + blue(rgb)) / 3;
  const grey = GREYS_START + Math.max(0, Math.min(23, Math.round((mean - 8) / 10)));
  return distance(rgb, grey) < distance(rgb, cube) ? grey : cube;
}

function nearestBasic(rgb: number): number {
  let best = 0;
  for (let index = 1; index < CUBE_START; index++) {
    if (distance(rgb, index) < distance(rgb, best)) best = index;
  }
  return best;
}

/** A word of a style, with its colour replaced by the nearest that the terminal has. */
export function reduceColour(word: number, depth: ColourDepth): number {
  const mode = word & COLOUR_MODE;
  if (depth === 'truecolor' || mode === 0) return word;
  const flags = word & ~COLOUR;
  const value = word & 0xffffff;
  if (depth === 'none') return flags;
  if (depth === '256') return mode === RGB ? flags | INDEXED | nearestIndexed(value) : word;
  if (mode !== RGB && value < CUBE_START) return flags | BASIC | value;
  return flags | BASIC | nearestBasic(mode === RGB ? value : paletteColour(value));
}

// A style is three words and a link. The bits of `fg` and `bg` are laid out as xterm.js lays
// them out, so that copying a screen's cell takes no translation.

/** The low bits of each word hold a colour: how it is given, then an index or 0xRRGGBB. */
export const COLOUR = 0x3ffffff;
export const COLOUR_MODE = 0x3000000;
export const BASIC = 0x1000000;
export const INDEXED = 0x2000000;
export const RGB = 0x3000000;

// Flags of `fg`.
export const INVERSE = 1 << 26;
export const BOLD = 1 << 27;
export const UNDERLINE = 1 << 28;
export const BLINK = 1 << 29;
export const INVISIBLE = 1 << 30;
export const STRIKE = 1 << 31;

// Flags of `bg`.
export const ITALIC = 1 << 26;
export const DIM = 1 << 27;
export const LINKED = 1 << 28;
export const PROTECTED = 1 << 29;
export const OVERLINE = 1 << 30;

/** Above its colour, `underline` holds N of `SGR 4:N` when that is not the plain line. */
export const UNDERLINE_SHAPE_SHIFT = 26;

export interface Style {
  fg: number;
  bg: number;
  underline: number;
  /** The `params;uri` of an OSC 8 link. It is empty unless `bg` has the LINKED flag. */
  link: string;
}

export const PLAIN: Readonly<Style> = { fg: 0, bg: 0, underline: 0, link: '' };

/** A palette index from 0 to 255, `#rrggbb`, or null for the terminal's default. */
export type Colour = number | `#${string}` | null;

/** A style in words. */
export interface Look {
  fg: Colour;
  bg: Colour;
  bold: boolean;
  dim: boolean;
  italic: boolean;
  underline: boolean;
  blink: boolean;
  inverse: boolean;
  invisible: boolean;
  strike: boolean;
  overline: boolean;
}

const FLAGS = [
  ['bold', 'fg', BOLD],
  ['dim', 'bg', DIM],
  ['italic', 'bg', ITALIC],
  ['underline', 'fg', UNDERLINE],
  ['blink', 'fg', BLINK],
  ['inverse', 'fg', INVERSE],
  ['invisible', 'fg', INVISIBLE],
  ['strike', 'fg', STRIKE],
  ['overline', 'bg', OVERLINE],
] as const;

export function styleOf(look: Partial<Look>): Style {
  const style = { ...PLAIN, fg: packColour(look.fg ?? null), bg: packColour(look.bg ?? null) };
  for (const [name, word, flag] of FLAGS) if (look[name]) style[word] |= flag;
  return style;
}

export function lookOf({ fg, bg }: Style): Look {
  return {
    fg: unpackColour(fg),
    bg: unpackColour(bg),
    bold: (fg & BOLD) !== 0,
    dim: (bg & DIM) !== 0,
    italic: (bg & ITALIC) !== 0,
    underline: (fg & UNDERLINE) !== 0,
    blink: (fg & BLINK) !== 0,
    inverse: (fg & INVERSE) !== 0,
    invisible: (fg & INVISIBLE) !== 0,
    strike: (fg & STRIKE) !== 0,
    overline: (bg & OVERLINE) !== 0,
  };
}

function packColour(colour: Colour): number {
  if (colour === null) return 0;
  if (typeof colour === 'string') return RGB | parseInt(colour.slice(1), 16);
  return (colour < 16 ? BASIC : INDEXED) | colour;
}

export function unpackColour(word: number): Colour {
  const mode = word & COLOUR_MODE;
  if (mode === RGB) return `#${(word & 0xffffff).toString(16).padStart(6, '0')}`;
  return mode === 0 ? null : word & 0xff;
}

import { type ColourDepth, reduceColour } from './palette';
import {
  BASIC,
  BLINK,
  BOLD,
  COLOUR,
  COLOUR_MODE,
  DIM,
  INDEXED,
  INVERSE,
  INVISIBLE,
  ITALIC,
  OVERLINE,
  PLAIN,
  PROTECTED,
  RGB,
  STRIKE,
  type Style,
  UNDERLINE,
  UNDERLINE_SHAPE_SHIFT,
} from './style';

/** The style that a terminal is writing in, and the shortest way from it to another. */
export class Pen {
  private fg = 0;
  private bg = 0;
  private underline = 0;
  private link = '';

  constructor(private readonly depth: ColourDepth = 'truecolor') {}

  /** Returns the bytes that make the terminal write in `style` from here on. */
  change(style: Readonly<Style>): string {
    const fg = reduceColour(style.fg, this.depth);
    const bg = reduceColour(style.bg, this.depth);
    const underline = this.reduceUnderline(style.underline);
    let bytes = '';
    const steps = parameters(this.fg, this.bg, this.underline, fg, bg, underline);
    if (steps) {
      const afresh = parameters(0, 0, 0, fg, bg, underline);
      bytes = `\x1b[${afresh.length + 1 < steps.length ? afresh && `0${afresh}` : steps.slice(1)}m`;
    }
    // A reset drops the protection too, in some terminals.
    if (bg & PROTECTED ? bytes || !(this.bg & PROTECTED) : this.bg & PROTECTED) {
      bytes += bg & PROTECTED ? '\x1b[1"q' : '\x1b[0"q';
    }
    if (style.link !== this.link) bytes += `\x1b]8;${style.link || ';'}\x1b\\`;
    this.fg = fg;
    this.bg = bg;
    this.underline = underline;
    this.link = style.link;
    return bytes;
  }

  reset(): string {
    return this.change(PLAIN);
  }

  /** A terminal of few colours misreads the sub-parameters that shape and colour an underline. */
  private reduceUnderline(underline: number): number {
    return this.depth === '16' || this.depth === 'none' ? 0 : reduceColour(underline, this.depth);
  }
}

/** The SGR parameters of a style, as xterm reports them: from a reset, and with colons in a colour. */
export function describeStyle({ fg, bg, underline }: Style): string {
  return `0${parameters(0, 0, 0, fg, bg, underline)}`.replace(
    /;([34]8);(?:2;(\d+;\d+;\d+)|5;(\d+))/g,
    (_, layer: string, rgb?: string, index?: string) =>
      `;${layer}:${rgb ? `2::${rgb.replaceAll(';', ':')}` : `5:${index}`}`,
  );
}

/** The SGR parameters from one style to another, each after a semicolon. */
function parameters(
  oldFg: number,
  oldBg: number,
  oldUnderline: number,
  fg: number,
  bg: number,
  underline: number,
): string {
  let out = '';
  const fgChanges = oldFg ^ fg;
  const bgChanges = oldBg ^ bg;
  if ((fgChanges | bgChanges) & ~COLOUR) {
    // One parameter ends both bold and dim.
    const lighter = (fgChanges & oldFg & BOLD) | (bgChanges & oldBg & DIM);
    if (lighter) out += ';22';
    if (fg & BOLD && (lighter || fgChanges & BOLD)) out += ';1';
    if (bg & DIM && (lighter || bgChanges & DIM)) out += ';2';
    if (bgChanges & ITALIC) out += bg & ITALIC ? ';3' : ';23';
    if (fgChanges & BLINK) out += fg & BLINK ? ';5' : ';25';
    if (fgChanges & INVERSE) out += fg & INVERSE ? ';7' : ';27';
    if (fgChanges & INVISIBLE) out += fg & INVISIBLE ? ';8' : ';28';
    if (fgChanges & STRIKE) out += fg & STRIKE ? ';9' : ';29';
    if (bgChanges & OVERLINE) out += bg & OVERLINE ? ';53' : ';55';
  }
  if (fgChanges & COLOUR) out += colour(fg, 30);
  if (bgChanges & COLOUR) out += colour(bg, 40);
  if ((oldUnderline ^ underline) & COLOUR) out += underlineColour(underline);
  if (fgChanges & UNDERLINE || (oldUnderline ^ underline) & ~COLOUR) {
    const shape = underline >> UNDERLINE_SHAPE_SHIFT;
    out += fg & UNDERLINE ? (shape ? `;4:${shape}` : ';4') : ';24';
  }
  return out;
}

function colour(word: number, base: 30 | 40): string {
  const low = word & 0xff;
  switch (word & COLOUR_MODE) {
    case BASIC:
      return `;${low < 8 ? base + low : base + 52 + low}`;
    case INDEXED:
      return `;${base + 8};5;${low}`;
    case RGB:
      return `;${base + 8};2;${(word >> 16) & 0xff};${(word >> 8) & 0xff};${low}`;
    default:
      return `;${base + 9}`;
  }
}

/** With colons, so that a terminal without underline colours skips it whole. */
function underlineColour(word: number): string {
  const mode = word & COLOUR_MODE;
  if (mode === RGB) return `;58:2::${(word >> 16) & 0xff}:${(word >> 8) & 0xff}:${word & 0xff}`;
  return mode === 0 ? ';59' : `;58:5:${word & 0xff}`;
}

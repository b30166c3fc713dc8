// Between the emulator's lines and our rows.
import { CELL_WORDS, CLUSTER, CODE_POINT, NARROW, type Row, SPACE, WIDTH_SHIFT } from '../row';
import { BASIC, COLOUR, PLAIN, type Style, UNDERLINE, UNDERLINE_SHAPE_SHIFT } from '../style';
import { type Core, EXTENDED, type Extended, type Line, LINE_WORDS } from './internals';

/** The emulator marks "no underline colour" with the bits of pure white, so white is kept as this. */
const WHITE_UNDERLINE = BASIC;

export function storedUnderline(underline: number): number {
  return (underline & COLOUR) === COLOUR ? (underline & ~COLOUR) | WHITE_UNDERLINE : underline;
}

export function underlineColour({ _ext }: Extended): number {
  const colour = _ext & COLOUR;
  return colour === WHITE_UNDERLINE ? COLOUR : colour === COLOUR ? 0 : colour;
}

export function readStyle(
  fg: number,
  bg: number,
  extended: Extended | undefined,
  into: Style,
): Style {
  into.fg = fg | 0;
  into.link = (bg & EXTENDED && extended?._urlId) || '';
  into.bg = into.link ? bg : bg & ~EXTENDED;
  into.underline = 0;
  if (extended && fg & UNDERLINE && bg & EXTENDED) {
    const shape = (extended._ext >> UNDERLINE_SHAPE_SHIFT) & 7;
    into.underline = underlineColour(extended) | (shape > 1 ? shape << UNDERLINE_SHAPE_SHIFT : 0);
  }
  return into;
}

const cellStyle = { ...PLAIN };

/** Fills `row`, which is as wide as the screen and blank past its `length`. */
export function readLine(line: Line, row: Row): Row {
  const data = line._data;
  const { words } = row;
  let length = Math.min(line.length, row.cols);
  for (
    let at = (length - 1) * LINE_WORDS;
    at >= 0 && data[at] === NARROW && !data[at + 2];
    at -= LINE_WORDS
  )
    length--;
  let irregular = false;
  for (let x = 0, from = 0, to = 0; x < length; x++, from += LINE_WORDS, to += CELL_WORDS) {
    const content = data[from] ?? 0;
    const bg = data[from + 2] ?? 0;
    words[to] = content;
    words[to + 1] = data[from + 1] ?? 0;
    words[to + 2] = bg;
    words[to + 3] = 0;
    if ((content & ~CODE_POINT) === NARROW && content !== NARROW && !(bg & EXTENDED)) continue;
    if (content === NARROW) {
      // A cell that was erased shows only its background.
      words[to] = SPACE;
      words[to + 1] = 0;
      words[to + 2] = bg & COLOUR;
      continue;
    }
    irregular ||= content >> WIDTH_SHIFT !== 1;
    if (content & CLUSTER) row.clusters[x] = line._combined[x] ?? ' ';
    if (bg & EXTENDED) {
      row.set(x, content, readStyle(data[from + 1] ?? 0, bg, line._extendedAttrs[x], cellStyle));
    }
  }
  row.erase(length, row.length);
  row.length = length;
  row.wrapped = line._isWrapped;
  if (irregular) for (let x = 0; x <= length; x++) row.mend(x);
  return row;
}

/** A line of the screen's width, which is empty without a row. */
export function lineOf(row: Row | undefined, core: Core): Line {
  const line = core.buffers.normal.getBlankLine(PLAIN);
  if (!row) return line;
  line._isWrapped = row.wrapped;
  const data = line._data;
  for (let x = 0, at = 0; x < row.length; x++, at += LINE_WORDS) {
    const { fg, bg, underline, link } = row.style(x, cellStyle);
    data[at] = row.content(x);
    data[at + 1] = fg;
    data[at + 2] = underline ? bg | EXTENDED : bg;
    if (row.content(x) & CLUSTER) line._combined[x] = row.chars(x);
    if (!underline && !link) continue;
    const extended = core._inputHandler._curAttrData.extended.clone();
    extended._ext = storedUnderline(underline);
    extended._urlId = link || 0;
    line._extendedAttrs[x] = extended;
  }
  return line;
}

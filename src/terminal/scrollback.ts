import { MAX_COLS, MAX_ROWS } from '../protocol/limits';
import { PAGE_ROWS } from './packed-page';
import { Pieces } from './pieces';
import { Row } from './row';
import { type Place, type Position, Wrapping } from './wrapping';

export type { Position };

/** What a scrollback is besides its pages. With `cols`, its pieces are to be rewrapped. */
export interface Extent {
  firstPiece: number;
  endPiece: number;
  end: number;
  cols?: number;
}

/** Holds one piece at a time, while rows are put together from pieces. */
const source = new Row(MAX_COLS);

/**
 * The newest rows that have left the top of a screen, numbered from the first that ever did. Each
 * is stored as a piece, at the width that it had then, and `limit` counts those. So a narrow screen
 * shows the same text in more rows, and none of it expires for that.
 */
export class Scrollback {
  end = 0;
  private readonly pieces = new Pieces();
  /** Covers the pieces from before the last change of width. Each later one is a row. */
  private wrapping?: Wrapping;

  constructor(readonly limit: number) {}

  get first(): number {
    const { pieces, wrapping } = this;
    return wrapping ? wrapping.rowFrom(pieces.first) : this.end - (pieces.end - pieces.first);
  }

  push(row: Row): void {
    this.expire();
    this.keep(row);
  }

  pushAscii(cells: Uint32Array, length: number, wrapped: boolean): void {
    this.expire();
    const piece = this.pieces.add();
    this.pieces.page(piece).packAscii(piece % PAGE_ROWS, cells, length, wrapped);
    this.end++;
  }

  /** Adds a row for a resize, so that no other expires. Its blanks before `textEnd` count as text. */
  keep(row: Row, textEnd?: number): void {
    const piece = this.pieces.add();
    this.pieces.page(piece).pack(piece % PAGE_ROWS, row, textEnd);
    this.end++;
  }

  read(number: number, into: Row): Row {
    const { pieces, wrapping } = this;
    let { piece, offset } = this.placeOf(number);
    if (!wrapping || number >= wrapping.endRow) return pieces.read(piece, into);
    into.erase(0, into.length);
    into.length = 0;
    into.wrapped = offset > 0 || pieces.isWrapped(piece);
    do {
      pieces.read(piece, source);
      const full = pieces
        .page(piece)
        .breakAt(piece % PAGE_ROWS, offset + wrapping.cols - into.length);
      const count = Math.min(full, source.length) - offset;
      into.copy(into.length, source, offset, count);
      into.length += count;
      if (full < source.length) break;
      offset = 0;
    } while (++piece < wrapping.endPiece && pieces.isWrapped(piece));
    return into;
  }

  isWrapped(number: number): boolean {
    const { piece, offset } = this.placeOf(number);
    return offset > 0 || this.pieces.isWrapped(piece);
  }

  /** Breaks the same lines at `cols`, and gives where each of `positions` is afterwards. */
  rewrap(cols: number, positions: Position[]): Position[] {
    const { pieces } = this;
    const places = positions.map(({ row, x }) => {
      let { piece, offset } = this.placeOf(row);
      for (offset += x; offset > pieces.length(piece) && pieces.isWrapped(piece + 1); piece++)
        offset -= pieces.length(piece);
      return { piece, offset };
    });
    const wrapping = new Wrapping(pieces, cols, this.first);
    this.wrapping = pieces.first < pieces.end ? wrapping : undefined;
    this.end = wrapping.endRow;
    return places.map((place) => wrapping.positionOf(place));
  }

  /** Removes and returns the rows from number `from` on. */
  take(from: number, cols: number): Row[] {
    if (from >= this.end) return [];
    const { pieces, wrapping } = this;
    const rows = Array.from({ length: this.end - from }, (_, i) =>
      this.read(from + i, new Row(cols)),
    );
    const { piece, offset } = this.placeOf(from);
    pieces.end = piece;
    if (offset > 0) {
      pieces.read(piece, source).erase(offset, source.length);
      source.length = offset;
      this.keep(source);
    }
    this.end = from;
    if (wrapping && from < wrapping.endRow) {
      wrapping.endRow = from;
      wrapping.endPiece = pieces.end;
      if (pieces.end === pieces.first) this.wrapping = undefined;
    }
    return rows;
  }

  save(): { extent: Extent; pages: Uint8Array[] } {
    const { pieces, wrapping, end } = this;
    const extent = { firstPiece: pieces.first, endPiece: pieces.end, end, cols: wrapping?.cols };
    return { extent, pages: pieces.save() };
  }

  /** In place of what it holds. The newest row keeps its number. */
  load({ firstPiece, endPiece, end, cols }: Extent, pages: Uint8Array[]): void {
    const { pieces, limit } = this;
    pieces.load(firstPiece, endPiece, pages);
    if (endPiece - firstPiece > limit + MAX_ROWS) pieces.first = endPiece - limit;
    this.end = end;
    this.wrapping = undefined;
    if (!cols || pieces.first === pieces.end) return;
    const rows = new Wrapping(pieces, cols, 0).endRow;
    this.wrapping = new Wrapping(pieces, cols, Math.max(0, end - rows));
    this.end = this.wrapping.endRow;
  }

  clear(): void {
    this.pieces.clear();
    this.wrapping = undefined;
  }

  /** Makes room for one piece. What resizes have added stays, up to the tallest screen's worth. */
  private expire(): void {
    const { pieces, wrapping, limit } = this;
    if (pieces.end - pieces.first < limit) return;
    pieces.first = Math.max(pieces.first + 1, pieces.end - limit - MAX_ROWS);
    if (wrapping && pieces.first >= wrapping.endPiece) this.wrapping = undefined;
  }

  private placeOf(row: number): Place {
    const { pieces, wrapping } = this;
    if (wrapping && row < wrapping.endRow) return wrapping.placeOf(row);
    return { piece: pieces.end - (this.end - row), offset: 0 };
  }
}

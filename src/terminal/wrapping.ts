import { PAGE_ROWS } from './packed-page';
import type { Pieces } from './pieces';

/** A cell of the scrollback as it is stored, which no resize moves. */
export interface Place {
  piece: number;
  offset: number;
}

/** A cell of the scrollback as it is shown. */
export interface Position {
  row: number;
  x: number;
}

/**
 * Where rows begin when the lines of the scrollback are broken at one width. It takes a few steps
 * for each piece and moves no text, so a resize is quick however long the history is.
 */
export class Wrapping {
  /** One past the last piece that it covers, and one past the last row of those. */
  endPiece: number;
  endRow: number;
  private readonly firstPiece: number;
  /** For each piece: the number of the next row to begin, and the offset at which the row before is full. */
  private readonly rows: Float64Array;
  private readonly room: Uint16Array;

  constructor(
    private readonly pieces: Pieces,
    readonly cols: number,
    firstRow: number,
  ) {
    const { first, end } = pieces;
    this.firstPiece = first;
    this.endPiece = end;
    this.rows = new Float64Array(end - first);
    this.room = new Uint16Array(end - first);
    let row = firstRow;
    let x = 0;
    for (let piece = first; piece < end; piece++) {
      const page = pieces.page(piece);
      const slot = piece % PAGE_ROWS;
      const limit = this.limit(piece);
      if (!page.isWrapped(slot)) x = 0;
      this.rows[piece - first] = row;
      this.room[piece - first] = x;
      if (page.hasWide(slot)) {
        for (; (x = page.breakAt(slot, x)) < limit; x += cols) row++;
      } else if (x < limit) {
        const count = Math.ceil((limit - x) / cols);
        row += count;
        x += count * cols;
      }
      x = Math.max(0, x - page.length(slot));
    }
    this.endRow = row;
  }

  /** The number of the first row that begins in this piece or after it. */
  rowFrom(piece: number): number {
    return this.rows[piece - this.firstPiece] ?? this.endRow;
  }

  /** Where a row begins. */
  placeOf(row: number): Place {
    let [piece, after] = [this.pieces.first, this.endPiece];
    while (after - piece > 1) {
      const middle = Math.floor((piece + after) / 2);
      if (this.rowFrom(middle) <= row) piece = middle;
      else after = middle;
    }
    let offset = this.breakAt(piece, this.roomIn(piece));
    for (let at = this.rowFrom(piece); at < row; at++)
      offset = this.breakAt(piece, offset + this.cols);
    return { piece, offset };
  }

  /** A place after the end of its line is on that line's last row, and may be past the margin. */
  positionOf({ piece, offset }: Place): Position {
    const room = this.roomIn(piece);
    const position = { row: this.rowFrom(piece) - 1, x: this.cols - room + offset };
    const last = Math.min(offset, this.limit(piece) - 1);
    for (let x = room; (x = this.breakAt(piece, x)) <= last; x += this.cols) {
      position.row++;
      position.x = offset - x;
    }
    return position;
  }

  private roomIn(piece: number): number {
    return this.room[piece - this.firstPiece] ?? 0;
  }

  private breakAt(piece: number, x: number): number {
    return this.pieces.page(piece).breakAt(piece % PAGE_ROWS, x);
  }

  /** Rows begin before this offset. The blanks that end a line are not worth one, but an empty line is. */
  private limit(piece: number): number {
    const { pieces } = this;
    const page = pieces.page(piece);
    const slot = piece % PAGE_ROWS;
    const cells = pieces.isWrapped(piece + 1) ? page.length(slot) : page.textEnd(slot);
    return cells === 0 && (piece === this.firstPiece || !page.isWrapped(slot)) ? 1 : cells;
  }
}

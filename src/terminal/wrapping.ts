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
    const next = { row: firstRow, x: 0 };
    for (let piece = first; piece < end;) {
      const page = pieces.page(piece);
      for (let slot = piece % PAGE_ROWS; slot < PAGE_ROWS && piece < end; slot++, piece++) {
        const startsLine = piece === first || !page.isWrapped(slot);
        const continued =
          slot + 1 < PAGE_ROWS && piece + 1 < end
            ? page.isWrapped(slot + 1)
            : pieces.isWrapped(piece + 1);
        if (startsLine) next.x = 0;
        this.rows[piece - first] = next.row;
        this.room[piece - first] = next.x;
        page.passRows(slot, next, page.rowsEnd(slot, continued, startsLine), cols);
        next.x = Math.max(0, next.x - page.length(slot));
      }
    }
    this.endRow = next.row;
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
    const rowsEnd = this.rowFrom(piece + 1);
    for (
      let x = room;
      position.row + 1 < rowsEnd && (x = this.breakAt(piece, x)) <= offset;
      x += this.cols
    ) {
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
}

import type { Grid, Rect } from '../../terminal/grid';
import { type InputEvent, isFunctional, textOf } from '../../terminal/input/events';
import { Row } from '../../terminal/row';
import type { Screen } from '../../terminal/screen';
import { DIM, INVERSE, type Style, UNDERLINE } from '../../terminal/style';
import { textWidth } from '../../terminal/widths';
import type { Point } from '../layout/rect';
import { type Guess, Predictor, type Stroke, lineOf } from './predictor';

/** On a quicker link the real echo comes about as soon as a guess could be noticed. */
const SLOW_LINK_MS = 30;
/** A guess waits this long for its echo, plus a few round trips. */
const PATIENCE = { ms: 1000, roundTrips: 3 };

/** Nothing for input that leaves a line as it is. */
function strokeOf(event: InputEvent): Stroke | undefined {
  if (event.type === 'focus' || (event.type === 'mouse' && event.action === 'move')) return;
  if (event.type !== 'key') return { is: 'control' };
  if (event.action === 'release' || isFunctional(event)) return;
  if (event.name === 'BSpace' && !event.mods) return { is: 'backspace' };
  const text = textOf(event);
  return text && textWidth(text) > 0 ? { is: 'text', text } : { is: 'control' };
}

/** Shows a remote pane's keys ahead of their echo. It reads the screen, and never writes to it. */
export class LocalEcho {
  private readonly predictor = new Predictor();
  private timer?: NodeJS.Timeout;
  private showing = false;
  private due = false;

  constructor(
    private readonly screen: Screen,
    /** Undefined on a link that does not measure it. The time that echoes take stands in. */
    private readonly measured: () => number | undefined,
    private readonly changed: () => void,
  ) {}

  typed(event: InputEvent): void {
    const stroke = strokeOf(event);
    if (!stroke) return;
    const now = performance.now();
    if (this.deadline < now) this.predictor.doubt();
    this.predictor.type(stroke, lineOf(this.screen), now);
    if (this.due) return;
    // The keys of one read share a frame.
    this.due = true;
    queueMicrotask(() => this.due && this.redraw());
  }

  /** The screen has changed, and is about to be drawn. */
  output(): void {
    if (!this.predictor.isWaiting) return;
    this.predictor.see(lineOf(this.screen), performance.now());
    this.watchDeadline();
  }

  /** For keys that will get no echo. */
  rollBack(): void {
    this.predictor.rollBack(performance.now());
    this.redraw();
  }

  /** Gives the caret's column, or nothing if there is no guess to draw. */
  draw(grid: Grid, rect: Rect, caret: Point): number | undefined {
    const { guess } = this;
    this.showing = guess !== undefined;
    return guess && drawGuess(grid, rect, caret, guess);
  }

  close(): void {
    clearTimeout(this.timer);
    this.due = false;
  }

  private get roundTripMs(): number {
    return this.measured() ?? this.predictor.echoMs ?? 0;
  }

  private get guess(): Guess | undefined {
    return this.roundTripMs >= SLOW_LINK_MS ? this.predictor.guess : undefined;
  }

  private get deadline(): number {
    const { waitingSince = Infinity } = this.predictor;
    return waitingSince + PATIENCE.ms + PATIENCE.roundTrips * this.roundTripMs;
  }

  private redraw(): void {
    this.due = false;
    this.watchDeadline();
    if (this.showing || this.guess) this.changed();
  }

  private watchDeadline(): void {
    clearTimeout(this.timer);
    if (!this.guess) return;
    this.timer = setTimeout(() => {
      this.predictor.doubt();
      this.redraw();
    }, this.deadline - performance.now());
  }
}

function upright(style: Style): Style {
  return { ...style, fg: style.fg & ~INVERSE };
}

/** The end of the words from `x` on. Two spaces part them from a right prompt or a box's side. */
function endOfWords(row: Row, x: number, limit: number): number {
  const isSpace = (at: number) => at >= limit || row.chars(at) === ' ';
  let end = x;
  while (end < limit && !(isSpace(end) && isSpace(end + 1))) end++;
  return end;
}

/**
 * Draws a guess over the pane that `rect` holds, and gives the caret's new column. Where a line
 * wraps is the program's affair, so the guess stops short of the edge.
 */
function drawGuess(grid: Grid, rect: Rect, caret: Point, guess: Guess): number {
  const { x, y } = caret;
  const shown = grid.rows[y];
  if (!shown) return x;
  const edge = Math.min(rect.x + rect.cols, shown.cols);
  const row = new Row(shown.cols);
  row.copy(0, shown, 0, shown.cols);

  const start = Math.max(rect.x, x - textWidth(guess.erased));
  const blank = upright(row.style(x));
  const left = x > rect.x ? upright(row.style(x - 1)) : blank;
  const ink = { ...left, fg: left.fg | UNDERLINE };

  // Text after the caret moves along. A placeholder or a suggestion, in another colour, makes way.
  const end = endOfWords(row, x, edge);
  const last = upright(row.style(Math.max(x, end - 1)));
  const moves = last.fg === left.fg && !(last.bg & DIM);
  const tail = moves ? end - x : 0;
  let limit = end;
  while (limit < edge && row.chars(limit) === ' ') limit++;

  grid.clear({ x: start, y, cols: Math.max(end, x + 1) - start, rows: 1 }, blank);
  const next = start + grid.write(start, y, guess.typed, ink, limit - 1 - tail - start);
  grid.drawRow(next, y, tail, row, x);
  // An agent that hides the cursor draws its caret as an inverse cell.
  const drawnCaret = row.style(x).fg & ~row.style(Math.max(rect.x, x - 1)).fg & INVERSE;
  if (drawnCaret) grid.restyle(next, y, 1, (style) => ({ ...style, fg: style.fg | INVERSE }));
  return next;
}

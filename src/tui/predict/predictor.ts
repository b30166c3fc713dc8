import type { Screen } from '../../terminal/screen';
import { clustersOf } from '../../terminal/widths';

export interface Line {
  /** The text left of the caret. */
  before: string;
  /** The number of its row, which scrolling does not change. */
  row: number;
}

/** Some input on its way to the program. What a `control` will do cannot be guessed. */
export type Stroke = { is: 'text'; text: string } | { is: 'backspace' } | { is: 'control' };

/** Agents that hide the cursor still park it on their caret. */
export function lineOf(screen: Screen): Line {
  const { x, y } = screen.cursor;
  let before = '';
  for (let column = 0; column < x; column++) before += screen.cell(column, y).chars;
  return { before, row: screen.topRow + y };
}

/** An input box moves as output goes by, so a line is known by its text, if it has any. */
export function isSameLine(a: Line, b: Line): boolean {
  return a.before === b.before && (a.row === b.row || a.before.trim() !== '');
}

/** The text left of the caret once a line editor has taken the stroke. */
export function edited(before: string, stroke: Exclude<Stroke, { is: 'control' }>): string {
  if (stroke.is === 'text') return before + stroke.text;
  return before.slice(0, before.length - (clustersOf(before).at(-1)?.chars.length ?? 0));
}

/** More than anybody types in a round trip. */
const MAX_STROKES = 128;
/** A link that stalls for this long is given up, so an older stroke will never be echoed. */
const FORGET_AFTER_MS = 15_000;
/** The share of a new sample in the smoothed echo time. */
const SMOOTHING = 1 / 4;
/** A password prompt may answer each key with a star or a dot, which proves nothing. */
const TELLING = /[\p{L}\p{N}]/u;

/** What to show at the caret: so much of `Line.before` is erased, and then this is typed. */
export interface Guess {
  erased: string;
  typed: string;
}

/**
 * `line` is what the waiting strokes will be applied to. It is `trusted` once a key has been echoed
 * there, and `lost` when it is not known which of the strokes have had their effect.
 */
type State = { phase: 'lost' } | { phase: 'following' | 'trusted'; line: Line };

/**
 * Guesses how keys will be echoed. It has no timers, and knows the screen only by the lines that it
 * is shown. A key is guessed at only if an earlier one was echoed on this very line, with no control
 * key since, so a prompt that does not echo never gets a guess.
 */
export class Predictor {
  /** The smoothed time from a key to its echo. */
  echoMs?: number;
  private state: State = { phase: 'lost' };
  /** Every stroke whose echo may be yet to come is here, in order, and perhaps some older ones. */
  private waiting: (Stroke & { at: number })[] = [];
  private seen: Line = { before: '', row: 0 };
  /** What stood left of the first echo on the line. Backspace is not expected to erase it. */
  private prompt?: string;

  get isWaiting(): boolean {
    return this.waiting.length > 0;
  }

  /** When the oldest stroke without an echo was typed. */
  get waitingSince(): number | undefined {
    return this.waiting[0]?.at;
  }

  get guess(): Guess | undefined {
    const { state, prompt = '' } = this;
    if (state.phase !== 'trusted' || !isSameLine(state.line, this.seen)) return undefined;
    let text = state.line.before;
    let kept = text.length;
    for (const stroke of this.waiting) {
      if (stroke.is === 'control') break;
      const next = edited(text, stroke);
      if (next.length < prompt.length) break;
      text = next;
      kept = Math.min(kept, text.length);
    }
    const guess = { erased: state.line.before.slice(kept), typed: text.slice(kept) };
    return guess.erased || guess.typed ? guess : undefined;
  }

  /** `line` is what the screen shows as the stroke is typed. */
  type(stroke: Stroke, line: Line, at: number): void {
    this.forget(at);
    this.seen = line;
    const { state } = this;
    if (!this.isWaiting && (state.phase === 'lost' || !isSameLine(state.line, line))) {
      this.state = { phase: 'following', line };
    }
    if (stroke.is !== 'control' || this.waiting.at(-1)?.is !== 'control') {
      this.waiting.push({ ...stroke, at });
    }
  }

  /** Call after each piece of output, while `isWaiting`. */
  see(line: Line, at: number): void {
    this.forget(at);
    const previous = this.seen;
    this.seen = line;
    if (!this.follow(line, at)) this.findPlace(previous, line, at);
  }

  /** Takes back the guess. A late echo may still bring it back. */
  doubt(): void {
    this.state = { phase: 'lost' };
  }

  /** The same when keys were lost: only the echo of a later key ends it. */
  rollBack(at: number): void {
    this.doubt();
    if (this.isWaiting) this.type({ is: 'control' }, this.seen, at);
  }

  /** Whether the line is what some of the waiting strokes make of the one that is followed. */
  private follow(line: Line, at: number): boolean {
    const { state } = this;
    if (state.phase === 'lost') return false;
    if (isSameLine(state.line, line)) return true;
    let { before } = state.line;
    for (const [index, stroke] of this.waiting.entries()) {
      if (stroke.is === 'control') break;
      before = edited(before, stroke);
      if (!isSameLine({ ...state.line, before }, line)) continue;
      this.echoed(index + 1, state.line, line, at);
      return true;
    }
    return false;
  }

  /**
   * After a control key or a wrong guess: if the line has grown by text that was typed just once,
   * that is its echo. Text that was typed twice might be the echo of either, and settles nothing.
   */
  private findPlace(previous: Line, line: Line, at: number): void {
    const added = addedText(previous, line);
    if (!TELLING.test(added)) return;
    const ends = this.waiting.flatMap((_, start) => this.endOf(added, start) ?? []);
    const [first] = ends;
    if (first === undefined) return;
    this.doubt();
    if (ends.length === 1) this.echoed(first, previous, line, at);
    else this.waiting.splice(0, first);
  }

  /** The index after the strokes from `start` on that type exactly this text. */
  private endOf(text: string, start: number): number | undefined {
    let [end, typed] = [start, ''];
    while (typed !== text) {
      const stroke = this.waiting[end++];
      if (stroke?.is !== 'text') return undefined;
      typed += stroke.text;
      if (!text.startsWith(typed)) return undefined;
    }
    return end;
  }

  private echoed(count: number, from: Line, line: Line, at: number): void {
    const sample = at - (this.waiting.splice(0, count).at(-1)?.at ?? at);
    this.echoMs = (this.echoMs ?? sample) * (1 - SMOOTHING) + sample * SMOOTHING;
    const controlled = this.waiting.some(({ is }) => is === 'control');
    const proven = TELLING.test(addedText(from, line)) && !controlled;
    const trusted = proven || this.state.phase === 'trusted';
    // A line that has lost its prompt is another line.
    const known = this.prompt && from.before.startsWith(this.prompt);
    if (!known && this.state.phase !== 'trusted') this.prompt = from.before;
    this.state = { phase: trusted ? 'trusted' : 'following', line };
  }

  private forget(now: number): void {
    const recent = this.waiting.filter(({ at }) => now - at < FORGET_AFTER_MS).slice(-MAX_STROKES);
    if (recent.length < this.waiting.length) this.doubt();
    this.waiting = recent;
  }
}

function addedText(from: Line, to: Line): string {
  const start = to.before.slice(0, from.before.length);
  return isSameLine(from, { ...to, before: start }) ? to.before.slice(start.length) : '';
}

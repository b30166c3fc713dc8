import type { Agent } from '../agent';
import type { DueTurn } from './due-turn';
import { afterReading, afterStroke, CAUGHT_UP, type Echo } from './echo';
import type { Situation } from './gate';
import { StrokeDecoder, type Stroke } from './strokes';
import { edit, NO_DRAFT, type TypedDraft } from './typed-draft';

/** Follows the keys that reach a program: which are not drawn yet, and what draft they have made. */
export class TypingWatch {
  /** Since the line was last empty. Undefined if some key's effect is not known. */
  draft: TypedDraft | undefined;
  /** A line editor reads what follows Esc or Ctrl+X as the rest of a command, however late. */
  prefixed = false;
  private readonly decoder = new StrokeDecoder();
  private echo: Echo = CAUGHT_UP;
  private drawnSinceKey = false;

  constructor(
    private readonly agent: Agent,
    private readonly dueTurn: DueTurn,
  ) {
    agent.on('output', () => (this.drawnSinceKey = true));
    agent.reader.on('read', () => {
      if (!this.drawnSinceKey) return;
      this.echo = afterReading(this.echo, agent.reader.current.reading, performance.now());
    });
  }

  /** When the keys stop counting, if nothing is drawn until then. */
  get until(): number {
    return Math.max(this.echo.until, this.decoder.unfinishedUntil);
  }

  pending(now: number): Situation['keys'] {
    if (now >= this.until) return 'none';
    return this.echo.owes === 'erasure' || this.echo.owes === 'answer' ? 'erasing' : 'adding';
  }

  /** Call it once the bytes are on their way, so that it never delays them. */
  wrote(bytes: Buffer): void {
    const now = performance.now();
    const { kind, reading } = this.agent.reader.current;
    if (reading.composer === 'empty' && this.pending(now) === 'none') this.draft = NO_DRAFT;
    for (const stroke of this.decoder.push(bytes, kind.isAgent, now)) this.follow(stroke, now);
  }

  private follow(stroke: Stroke, now: number): void {
    const { kind, reading } = this.agent.reader.current;
    const name = stroke.type === 'key' ? stroke.name : '';
    const hasText = reading.composer === 'draft' || this.echo.owes === 'text';
    if (name === 'Enter' && hasText) this.dueTurn.submitted(reading.draft ?? '');
    else if (this.pending(now) === 'none') this.dueTurn.edited();
    this.prefixed = name === 'Escape' || name === 'C-x';
    this.echo = afterStroke(this.echo, stroke, reading, now);
    this.drawnSinceKey = false;
    // A dialog takes the keys, and leaves the draft that it hides alone.
    if (reading.composer !== 'dialog') this.draft &&= edit(this.draft, stroke, kind.isAgent);
  }
}

import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { Size } from '../../../protocol/agent';
import { oneAtATime } from '../../../system/serial-queue';
import type { ControlClient } from './control-client';
import { sizeOf, type PaneFacts } from './facts';

/** A window that we have resized. It is stored, so that its size is given back even after a crash. */
export const SizeLoan = z.object({ window: z.string(), original: Size, given: Size }).nullable();
export type SizeLoan = z.infer<typeof SizeLoan>;

export interface SizeOwner {
  /** Nothing while the pane is out of reach. */
  now(): { client: ControlClient; facts: PaneFacts; attended: boolean } | undefined;
  loan(): SizeLoan;
  store(loan: SizeLoan): Promise<void>;
  /** Resolves when `now()` has the new size. */
  resized(): Promise<void>;
}

/**
 * Fits a pane to our viewer, but only if it has a window to itself, in a session that nobody is
 * attached to. Nothing is locked, so tmux fits the window to whoever attaches later.
 */
export class WindowSize {
  private wanted?: Size;

  constructor(private readonly owner: SizeOwner) {}

  /** Whether our viewer is too small for a pane that we may not resize. */
  get isClipped(): boolean {
    const { wanted } = this;
    const now = this.owner.now();
    if (!wanted || !now || this.isOurs()) return false;
    const { cols, rows } = sizeOf(now.facts);
    return cols > wanted.cols || rows > wanted.rows;
  }

  /** Without a size, nobody is driving the pane any more. */
  want(size: Size | undefined): void {
    this.wanted = size;
    void this.settle();
  }

  /** What fails is made up for at the next key or listing. */
  readonly settle = oneAtATime(() => this.fit().catch(() => {}));

  async giveBack(): Promise<void> {
    this.wanted = undefined;
    await this.settle();
    const [loan, now] = [this.owner.loan(), this.owner.now()];
    if (!loan || !now) return;
    const { window, original, given } = loan;
    const ask = `display-message -p -t ${window} '#{window_width}x#{window_height}'`;
    const size = await now.client.ask(ask, 1, ([lines]) => lines?.[0]);
    // Any other size is somebody else's choice.
    if (size === `${given.cols}x${given.rows}`) await resizeWindow(now.client, window, original);
    await this.owner.store(null);
  }

  private isOurs(): boolean {
    const now = this.owner.now();
    return (
      now?.attended === false && now.facts.windowPanes === '1' && now.facts.sizeRule !== 'manual'
    );
  }

  private async fit(): Promise<void> {
    const [wanted, now, earlier] = [this.wanted, this.owner.now(), this.owner.loan()];
    if (!wanted || !now || !this.isOurs() || isDeepStrictEqual(wanted, sizeOf(now.facts))) return;
    const { window, windowCols, windowRows, rows } = now.facts;
    const present = sizeOf({ cols: windowCols, rows: windowRows });
    // A border with a status takes a row of the window.
    const given = { cols: wanted.cols, rows: wanted.rows + present.rows - Number(rows) };
    const stillLent = earlier?.window === window && isDeepStrictEqual(earlier.given, present);
    await this.owner.store({ window, original: stillLent ? earlier.original : present, given });
    if (!this.isOurs()) return;
    await resizeWindow(now.client, window, given);
    await this.owner.resized();
  }
}

/** `resize-window` also fixes the size for good, which is undone in the same step. */
async function resizeWindow(
  client: ControlClient,
  window: string,
  { cols, rows }: Size,
): Promise<void> {
  const rule = await client.ask(
    `show-options -wqv -t ${window} window-size`,
    1,
    ([lines]) => lines?.[0],
  );
  const restore = `set-option -w -t ${window} ${rule ? `window-size ${rule}` : '-u window-size'}`;
  await client.ask(`resize-window -t ${window} -x ${cols} -y ${rows} ; ${restore}`, 2, () => {});
}

import { EventEmitter } from 'node:events';
import type { LiveFleet } from '../client/live-fleet';
import type { Size } from '../protocol/agent';
import { messageOf } from '../protocol/errors';
import type { Span } from './chrome/line';
import type { Tone } from './chrome/theme';
import type { Dialog } from './dialogs/dialog';
import { Welcome } from './dialogs/welcome';
import { Prefix } from './input/prefix';
import type { Board } from './layout/board';
import { inside } from './layout/rect';
import type { Pane } from './panes/pane';
import { PaneSet } from './panes/pane-set';
import type { Scope } from './scope';
import type { Settings } from './settings';
import { setClipboard } from './tty/desktop';
import type { Tty } from './tty/tty';

/** Long enough to read a line of error. */
const TOAST_MS = 6000;

export interface SessionOptions {
  /** One agent fills the terminal, with no border and no status line. */
  bare?: boolean;
  /** Never type, and never resize. */
  view?: boolean;
  /** Leave a Relay worker's delivery mode alone. */
  passthrough?: boolean;
}

/** A line for the person once the terminal is theirs again, or why the session failed. */
export type Ending = { farewell?: string } | { error: unknown };

interface SessionEvents {
  change: [];
  output: [pane: Pane, echo: boolean];
  end: [Ending];
}

/** Everything that one open TUI knows. Whoever alters it calls `changed`. */
export class Session extends EventEmitter<SessionEvents> {
  readonly panes: PaneSet;
  readonly prefix = new Prefix(() => this.changed());
  dialog?: Dialog;
  /** Takes the keys while there is no pane to take them. */
  welcome?: Dialog;
  toast?: Span;
  /** The text that was last copied. */
  buffer = '';
  /** A message that could not be sent. The next one starts from it. */
  unsent = '';
  /** Whether the terminal has the focus. One that never says is taken to have it. */
  attended = true;
  private arranging = false;
  private toastTimer?: NodeJS.Timeout;
  private readonly ended = new AbortController();

  constructor(
    readonly options: SessionOptions,
    readonly tty: Tty,
    readonly live: LiveFleet,
    readonly settings: Settings,
    readonly scope: Scope,
    readonly board: Board,
  ) {
    super();
    const driving = options.passthrough ? 'passthrough' : 'drive';
    this.panes = new PaneSet(live, options.view ? 'watch' : driving, {
      output: (pane, echo) => this.emit('output', pane, echo),
      changed: () => this.changed(),
      clipboard: (pane, text) => pane === this.panes.focused && this.copy(text),
      bell: (pane) => pane === this.panes.focused && tty.hasRoom() && tty.write('\x07'),
    });
  }

  /** Aborts when the session ends, and so ends whatever it was waiting for. */
  get signal(): AbortSignal {
    return this.ended.signal;
  }

  /** Where panes and dialogs go: all but the status line. */
  get area(): Size {
    const { cols, rows } = this.tty.size;
    return { cols, rows: this.options.bare ? rows : rows - 1 };
  }

  changed(): void {
    // A pane may report while the set is being changed. What it reports is read afterwards.
    if (this.signal.aborted || this.arranging) return;
    this.arranging = true;
    const { board, options } = this;
    board.update(this.scope.select(this.live.agents), this.area);
    const places = board.tiles.map(({ agent, rect }) => ({
      agent,
      rect: options.bare ? rect : inside(rect),
    }));
    this.panes.show(places, board.focused, this.attended);
    this.welcome = places.length || options.bare ? undefined : (this.welcome ?? new Welcome(this));
    this.arranging = false;
    this.emit('change');
  }

  open(dialog: Dialog): void {
    this.closeDialog();
    this.dialog = dialog;
  }

  closeDialog(): void {
    this.dialog?.closed?.();
    this.dialog = undefined;
  }

  /** Shows a line for a few seconds. */
  say(text: string, tone: Tone = 'plain'): void {
    if (this.signal.aborted) return;
    clearTimeout(this.toastTimer);
    this.toast = { text, tone };
    this.toastTimer = setTimeout(() => {
      this.toast = undefined;
      this.changed();
    }, TOAST_MS);
    this.changed();
  }

  /** Runs work in the background, and tells the person if it fails. */
  attempt(work: Promise<unknown>): void {
    work.then(
      () => this.changed(),
      (error: unknown) => this.say(messageOf(error), 'bad'),
    );
  }

  copy(text: string): void {
    this.buffer = text;
    setClipboard(this.tty, text);
  }

  fail(error: unknown): void {
    this.end({ error });
  }

  end(ending: Ending = {}): void {
    if (this.signal.aborted) return;
    this.ended.abort();
    clearTimeout(this.toastTimer);
    this.prefix.reset();
    this.closeDialog();
    this.emit('end', ending);
  }
}

// What an action or a dialog may ask of the open TUI. Each names the parts that it needs.
import type { EventEmitter } from 'node:events';
import type { LiveFleet } from '../client/live-fleet';
import type { Tone } from './chrome/theme';
import type { Dialog } from './dialogs/dialog';
import type { Drafts } from './dialogs/drafts';
import type { Board } from './layout/board';
import type { Regions } from './layout/regions';
import type { Tabs } from './layout/tabs';
import type { Sidebar } from './overview/sidebar';
import type { Pane } from './panes/pane';
import type { PaneSet } from './panes/pane-set';
import type { Scope } from './scope';
import type { Settings } from './settings';
import type { Tty } from './tty/tty';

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

export interface SessionEvents {
  change: [];
  output: [pane: Pane, echo: boolean];
  end: [Ending];
}

/** How any part reaches the person. */
export interface Ui {
  readonly settings: Settings;
  /** Aborts when the session ends, and so ends whatever it was waiting for. An order of the person's goes without it. */
  readonly signal: AbortSignal;
  readonly drafts: Drafts;
  /** The one that has the keys. */
  readonly dialog?: Dialog;
  /** Over any that is open, which has the keys again once this one is closed. */
  open(dialog: Dialog): void;
  closeDialog(): void;
  closeDialogs(): void;
  /** Shows a line for a few seconds. */
  say(text: string, tone?: Tone): void;
  /** Runs work in the background, and tells the person if it fails. */
  attempt(work: Promise<unknown>): void;
  /**
   * For an order that ends with this process. If the person leaves before the function that this
   * gives is called, `loss` runs, and its line is printed once the terminal is theirs again.
   */
  ifLeft(loss: () => string | undefined): () => void;
  /** Whoever alters anything that is shown calls this. */
  changed(): void;
}

export interface Parts {
  readonly options: SessionOptions;
  readonly events: EventEmitter<SessionEvents>;
  readonly tty: Tty;
  readonly live: LiveFleet;
  readonly scope: Scope;
  readonly tabs: Tabs;
  /** That of the current tab. */
  readonly board: Board;
  readonly sidebar: Sidebar;
  readonly regions: Regions;
  readonly panes: PaneSet;
  /** Takes the keys while there is no pane to take them. */
  readonly welcome?: Dialog;
  /** Whether the terminal has the focus. One that never says is taken to have it. */
  readonly attended: boolean;
  /** The text that was last copied. */
  readonly buffer: string;
  /** The text that a pane's program last put on the clipboard. */
  readonly copiedByProgram: string;
  /** Fills the buffer, and asks the terminal to set its clipboard. */
  copy(text: string): void;
  end(ending?: Ending): void;
}

/** The `Ui`, and no part but those that are named: `Needs<'live' | 'board'>`. */
export type Needs<Part extends keyof Parts> = Ui & Pick<Parts, Part>;

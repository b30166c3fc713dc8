import { EventEmitter } from 'node:events';
import type { LiveFleet } from '../client/live-fleet';
import { messageOf } from '../protocol/errors';
import { withDeadline } from '../system/wait';
import type { Span } from './chrome/line';
import type { Tone } from './chrome/theme';
import type { Ending, Parts, SessionEvents, SessionOptions, Ui } from './context';
import type { Dialog } from './dialogs/dialog';
import { Drafts } from './dialogs/drafts';
import { Welcome } from './dialogs/welcome';
import { Prefix } from './input/keymap';
import type { SavedLayout } from './layout/arrangement';
import type { Board } from './layout/board';
import { inside } from './layout/rect';
import { type Regions, regionsOf } from './layout/regions';
import { Tabs } from './layout/tabs';
import { Sidebar } from './overview/sidebar';
import { PaneSet } from './panes/pane-set';
import type { Scope } from './scope';
import type { Settings } from './settings';
import { setClipboard } from './tty/desktop';
import type { Tty } from './tty/tty';

/** Long enough to read a line of error. */
const TOAST_MS = 6000;
const FINISH_MS = 2000;

/** Everything that one open TUI knows. Only the router and the painter get all of it. */
export class Session implements Ui, Parts {
  readonly events = new EventEmitter<SessionEvents>();
  readonly tabs: Tabs;
  readonly sidebar: Sidebar;
  readonly panes: PaneSet;
  readonly prefix = new Prefix(() => this.changed());
  readonly drafts = new Drafts();
  welcome?: Dialog;
  toast?: Span;
  buffer = '';
  copiedByProgram = '';
  attended = true;
  private readonly dialogs: Dialog[] = [];
  private readonly pending = new Set<Promise<unknown>>();
  private readonly losses = new Set<() => string | undefined>();
  private arranging = false;
  private paneChange?: NodeJS.Immediate;
  private toastTimer?: NodeJS.Timeout;
  private readonly ended = new AbortController();

  constructor(
    readonly options: SessionOptions,
    readonly tty: Tty,
    readonly live: LiveFleet,
    readonly settings: Settings,
    readonly scope: Scope,
    saved: SavedLayout,
  ) {
    this.tabs = new Tabs(saved);
    this.sidebar = new Sidebar(this, saved.sidebar);
    for (const [key, text] of saved.drafts) this.drafts.field(key).value = text;
    const driving = options.passthrough ? 'passthrough' : 'drive';
    this.panes = new PaneSet(live, options.view ? 'watch' : driving, {
      output: (pane, echo) => this.events.emit('output', pane, echo),
      changed: () => this.paneChanged(),
      clipboard: (pane, text) =>
        pane === this.panes.focused && this.copy((this.copiedByProgram = text)),
      bell: (pane) =>
        pane === this.panes.focused && this.attended && tty.hasRoom() && tty.write('\x07'),
    });
  }

  get signal(): AbortSignal {
    return this.ended.signal;
  }

  get dialog(): Dialog | undefined {
    return this.dialogs.at(-1);
  }

  get regions(): Regions {
    const { size } = this.tty;
    return regionsOf(size, { bare: this.options.bare, sidebar: this.sidebar.isShown(size) });
  }

  get board(): Board {
    return this.tabs.board;
  }

  changed(): void {
    // What is opened or closed here may report a change, which is read afterwards.
    if (this.signal.aborted || this.arranging) return;
    this.arranging = true;
    this.tabs.update(this.scope.select(this.live.agents), () => this.regions.panes);
    const { board, options } = this;
    if (this.dialog === this.sidebar && !this.regions.sidebar) this.closeDialog();
    // A pane that the person chose takes keys, whichever process it holds.
    const chosen = board.takeChoice();
    if (chosen && chosen.status !== 'unreachable') this.panes.attached.attach(chosen);
    const places = board.tiles.map(({ agent, rect }) => ({
      agent,
      rect: options.bare ? rect : inside(rect),
    }));
    this.panes.show(places, board.focused, this.attended);
    this.welcome = places.length || options.bare ? undefined : (this.welcome ?? new Welcome(this));
    this.arranging = false;
    this.events.emit('change');
  }

  open(dialog: Dialog): void {
    this.dialogs.push(dialog);
  }

  closeDialog(): void {
    this.dialogs.pop()?.closed?.();
  }

  closeDialogs(): void {
    while (this.dialog) this.closeDialog();
  }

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

  attempt(work: Promise<unknown>): void {
    const done: Promise<unknown> = work
      .then(
        () => this.changed(),
        (error: unknown) => this.say(messageOf(error), 'bad'),
      )
      .finally(() => this.pending.delete(done));
    this.pending.add(done);
  }

  ifLeft(loss: () => string | undefined): () => void {
    this.losses.add(loss);
    return () => this.losses.delete(loss);
  }

  /** What the person asked for just before they left gets a moment. Gives a line for each loss. */
  async finish(): Promise<string[]> {
    const late = () => new Error('it took too long');
    await withDeadline(Promise.all(this.pending), FINISH_MS, late).catch(() => {});
    const lines = [...this.losses].flatMap((loss) => loss() ?? []);
    this.losses.clear();
    return lines;
  }

  copy(text: string): void {
    this.buffer = text;
    setClipboard(this.tty, text);
  }

  end(ending: Ending = {}): void {
    if (this.signal.aborted) return;
    this.ended.abort();
    clearTimeout(this.toastTimer);
    clearImmediate(this.paneChange);
    this.prefix.reset();
    this.closeDialogs();
    this.events.emit('end', ending);
  }

  /** A page of new panes reports dozens of times, and none of that decides where a key goes. */
  private paneChanged(): void {
    this.paneChange ??= setImmediate(() => {
      this.paneChange = undefined;
      this.changed();
    });
  }
}

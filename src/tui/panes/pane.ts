import { isDeepStrictEqual } from 'node:util';
import { HostClient } from '../../client/box/host-client';
import type { BrokerClient } from '../../client/broker-client';
import { LOCAL_HOST } from '../../protocol/address';
import type { AgentInfo, Size } from '../../protocol/agent';
import { isRunning } from '../../protocol/status';
import type { Grid, Rect } from '../../terminal/grid';
import { encode } from '../../terminal/input/encode';
import type { InputEvent } from '../../terminal/input/events';
import type { Cursor } from '../../terminal/modes';
import { Screen } from '../../terminal/screen';
import { DIM } from '../../terminal/style';
import type { CopyMode } from '../copy/copy-mode';
import { type Point, clamp, contains, sameSize } from '../layout/rect';
import { LocalEcho } from '../predict/local-echo';
import { PaneInput } from './pane-input';
import { PaneOutput } from './pane-output';

/** An echo may come in a few pieces, or behind a frame that was already on its way. */
const FRAMES_PER_ECHO = 3;

/** A pane that watches sends neither keys nor sizes. `passthrough` is for Relay workers. */
export type Role = 'watch' | 'drive' | 'passthrough';

export interface PaneListener {
  /** `echo` is set for output that closely follows the person's input. */
  output(pane: Pane, echo: boolean): void;
  changed(): void;
  clipboard(pane: Pane, text: string): void;
  bell(pane: Pane): void;
}

/** One process on the screen. A pane never outlives its instance, so it can type into no other. */
export class Pane {
  readonly screen: Screen;
  output: PaneOutput;
  /** Missing when the pane only watches, and when there is no process. */
  input?: PaneInput;
  /** While it is open, it has the keys and is what the pane shows. */
  copy?: CopyMode;
  /** While an image is on its way to the agent's host, this has the keys. */
  sending?: { status: string; take(event: InputEvent): void; cancel(why: string): void };
  private readonly localEcho?: LocalEcho;
  /** Its box has yet to list it. The screen may come first, and would invite keys that are dropped. */
  private isOnlyRemembered: boolean;
  private hasScreen = false;
  private echoes = 0;
  private focused = false;
  /** The row of the screen that is at the top of the pane. */
  private top = 0;
  private painted: 'nothing' | 'stale' | 'current' = 'nothing';

  constructor(
    public agent: AgentInfo,
    public rect: Rect,
    readonly role: Role,
    readonly broker: BrokerClient,
    private readonly listener: PaneListener,
  ) {
    this.screen = new Screen({ size: { cols: rect.cols, rows: rect.rows }, scrollback: 0 });
    this.screen.on('bell', () => listener.bell(this));
    if (agent.host !== LOCAL_HOST) {
      const roundTripMs = () => broker.transport.roundTripMs;
      this.localEcho = new LocalEcho(this.screen, roundTripMs, () => listener.output(this, true));
    }
    this.isOnlyRemembered = broker instanceof HostClient;
    this.output = this.openOutput();
    this.update(agent, rect);
  }

  update(agent: AgentInfo, rect: Rect): void {
    const away = agent.status === 'unreachable';
    const wasAway = this.agent.status === 'unreachable';
    if (away !== wasAway || !isDeepStrictEqual(rect, this.rect)) this.painted = 'nothing';
    const resized = !sameSize(rect, this.rect);
    this.agent = agent;
    this.rect = rect;
    this.isOnlyRemembered &&= away;
    if (resized) this.copy?.resize(this.size);
    // A new link keeps keys until its check is done, so the pane takes them from when it looks alive.
    const renewed = wasAway && !away && this.input && this.input.link.state.phase !== 'live';
    if (renewed) this.closeInput();
    if (wasAway && !away) this.relink();
    if (away && !wasAway) this.localEcho?.rollBack();
    if (!isRunning(agent.status) && !away) this.closeInput();
    else if (this.role !== 'watch' && !away) {
      this.input ??= this.openInput();
      if (renewed) this.input.link.followsOutage = true;
      this.input.link.passthrough = this.role === 'passthrough';
    }
    this.input?.resize(rect);
  }

  get size(): Size {
    return { cols: this.rect.cols, rows: this.rect.rows };
  }

  /** The program's cursor, within the pane. */
  get caret(): Cursor {
    const { cursor, size } = this.screen;
    return { ...cursor, x: Math.min(cursor.x, size.cols - 1), y: cursor.y - this.top };
  }

  get wantsMouse(): boolean {
    return !this.copy && this.input !== undefined && this.screen.modes.mouseTracking !== 'none';
  }

  /** A full-screen program has no history to scroll, so the wheel presses its arrow keys. */
  get wantsArrows(): boolean {
    return !this.copy && this.input !== undefined && this.screen.modes.alternate;
  }

  leaveCopyMode(): void {
    this.copy?.close();
    this.copy = undefined;
    this.painted = 'nothing';
  }

  /** Tries again at once whatever is not connected, for the same instance. */
  relink(): void {
    if (this.input?.link.state.phase === 'waiting') this.input.link.hurry();
    else if (this.input && 'reason' in this.input.link.state) this.closeInput();
    if (this.output.link.state.phase === 'waiting') this.output.link.hurry();
    else if ('reason' in this.output.link.state) this.output = this.openOutput();
  }

  /** `attended` also needs the terminal itself to have the focus. */
  setFocus(focused: boolean, attended: boolean): void {
    this.output.link.setFocused(focused);
    if (attended !== this.focused) this.send({ type: 'focus', focused: attended });
    this.focused = attended;
  }

  /** A mouse event is given in the terminal's coordinates. */
  send(event: InputEvent): void {
    if (this.copy && event.type === 'key') return this.copy.key(event);
    if (this.copy && event.type === 'paste')
      return this.copy.paste(Buffer.from(event.bytes).toString());
    if (this.copy && event.type === 'byte') return;
    if (this.sending && event.type !== 'focus' && event.type !== 'mouse')
      return this.sending.take(event);
    this.input?.write(() => this.spell(event));
  }

  /** Draws what has changed, or with `all` everything. Gives the caret's place in the grid. */
  paint(grid: Grid, all: boolean): Cursor | undefined {
    const { screen, rect } = this;
    const copyCaret = this.copy?.draw(grid, rect);
    if (copyCaret) return copyCaret;
    if (this.isOnlyRemembered) return void grid.clear(rect);

    this.keepCursorInView();
    const origin = { x: 0, y: this.top };
    if (all || this.painted === 'nothing') screen.paint(grid, rect, origin);
    else if (this.painted === 'stale') screen.paintChanges(grid, rect, origin);
    this.painted = 'current';

    for (let y = 0; this.agent.status === 'unreachable' && y < rect.rows; y++) {
      grid.restyle(rect.x, rect.y + y, rect.cols, (style) => ({ ...style, bg: style.bg | DIM }));
    }
    const { caret } = this;
    const placed = { ...caret, x: rect.x + caret.x, y: rect.y + caret.y };
    if (!isRunning(this.agent.status) || !contains(rect, placed)) return undefined;
    const guessed = this.localEcho?.draw(grid, rect, placed);
    if (guessed === undefined) return placed;
    this.painted = 'nothing';
    return { ...placed, x: guessed };
  }

  close(): void {
    this.sending?.cancel('its pane was closed');
    this.leaveCopyMode();
    this.closeInput();
    this.output.close();
    this.localEcho?.close();
    this.screen.dispose();
  }

  /** Gives an event's bytes as they are about to leave, and expects their echo. */
  private spell(event: InputEvent): Uint8Array {
    const own = event.type === 'mouse' ? { ...event, ...this.cellAt(event) } : event;
    const bytes = encode(own, this.screen.modes);
    if (!bytes.length) return bytes;
    this.echoes = FRAMES_PER_ECHO;
    this.localEcho?.typed(event);
    return bytes;
  }

  private openInput(): PaneInput {
    const input = new PaneInput(
      this.broker,
      this.agent,
      () => this.listener.changed(),
      () => this.localEcho?.rollBack(),
    );
    if (!this.hasScreen) input.hold();
    return input;
  }

  private openOutput(): PaneOutput {
    return new PaneOutput(this.broker, this.agent, this.screen, {
      drawn: () => {
        this.hasScreen = true;
        this.localEcho?.output();
        this.input?.release();
        if (this.painted === 'current') this.painted = 'stale';
        if (!this.copy) this.listener.output(this, this.echoes-- > 0);
      },
      changed: () => {
        if (this.output.link.state.phase === 'waiting') this.input?.release();
        this.localEcho?.rollBack();
        this.listener.changed();
      },
      resized: () => {
        this.painted = 'nothing';
        this.copy?.resize(this.size);
        this.listener.changed();
      },
      clipboard: (text) => this.listener.clipboard(this, text),
    });
  }

  private closeInput(): void {
    this.input?.close();
    this.input = undefined;
  }

  /** When another client has made the screen larger than the pane, the rows at the cursor show. */
  private keepCursorInView(): void {
    const { cursor, size } = this.screen;
    const { rows } = this.rect;
    // Two more, since an agent's input box and its hints lie just below the cursor.
    const top = clamp(cursor.y + Math.min(2, rows - 1) - rows + 1, 0, size.rows - rows);
    if (top !== this.top) this.painted = 'nothing';
    this.top = top;
  }

  private cellAt({ x, y }: Point): Point {
    const { cols, rows } = this.screen.size;
    return {
      x: clamp(x - this.rect.x, 0, cols - 1),
      y: clamp(y - this.rect.y + this.top, 0, rows - 1),
    };
  }
}

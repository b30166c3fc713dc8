import type { Dialog } from '../dialogs/dialog';
import type { Point } from '../layout/rect';
import type { Pane } from '../panes/pane';
import { type Scene, clickOn, sceneOf } from '../scene';
import type { Session } from '../session';
import { type InputModes, colourDepth } from '../tty/modes';
import { Compositor } from './compositor';

/**
 * The least time between frames. The broker batches the output of unfocused panes on a clock of
 * its own, and the two waits together keep a pane within 100 ms of its program.
 */
const GAP_MS = { chrome: 8, output: 25 };

/** Decides when to draw. While the terminal is behind, frames are skipped and never queued. */
export class Painter {
  private readonly compositor: Compositor;
  private readonly clock = new FrameClock(() => this.paintAll());
  private scene?: Scene;
  private sceneDialog?: Dialog;
  private sceneChanged = true;
  private ageTimer?: NodeJS.Timeout;
  private wantsInk = false;
  private owed = false;

  constructor(private readonly session: Session) {
    this.compositor = new Compositor(colourDepth(process.env));
    session.events.on('change', () => {
      this.sceneChanged = true;
      this.clock.request(GAP_MS.chrome);
    });
    session.events.on('output', (pane, echo) => this.output(pane, echo));
    session.tty.on('drain', () => this.owed && this.clock.request(GAP_MS.output));
    session.tty.on('wiped', () => this.compositor.invalidate());
  }

  close(): void {
    this.clock.stop();
    clearTimeout(this.ageTimer);
  }

  clickAt(point: Point): (() => void) | undefined {
    // A dialog that has opened or closed since the last frame is not what was clicked on.
    return this.scene && this.sceneDialog === this.session.dialog
      ? clickOn(this.scene, point, this.sceneDialog !== undefined)
      : undefined;
  }

  private output(pane: Pane, echo: boolean): void {
    const { tty, panes } = this.session;
    const isAwaited = echo && pane === panes.focused;
    if (isAwaited && tty.hasRoom(true) && !this.compositor.spoiled) this.write([pane]);
    else this.clock.request(GAP_MS.output);
  }

  private paintAll(): void {
    this.owed = !this.session.tty.hasRoom();
    if (this.owed) return;
    if (this.sceneChanged) {
      this.scene = sceneOf(this.session);
      this.sceneDialog = this.session.dialog;
      if (this.scene.overlay?.frame && !this.scene.overlay.large) this.loadInk();
      this.compositor.setScene(this.scene);
      this.redrawAt(this.scene.staleAt);
    }
    this.sceneChanged = false;
    this.write(this.session.panes.all);
  }

  /** It stalls everything for a tenth of a second, so it waits until a dialog has the keys. */
  private loadInk(): void {
    if (this.wantsInk) return;
    this.wantsInk = true;
    const loaded = import('./ink');
    this.session.attempt(loaded.then((ink) => (this.compositor.dialogLines = ink.dialogLines)));
  }

  private redrawAt(time: number): void {
    clearTimeout(this.ageTimer);
    if (time < Infinity)
      this.ageTimer = setTimeout(() => this.session.changed(), time - Date.now());
  }

  private write(panes: Iterable<Pane>): void {
    const { tty, panes: open } = this.session;
    tty.write(tty.switchTo(this.inputModes) + this.compositor.compose(panes, open.focused));
  }

  private get inputModes(): InputModes {
    const { panes, dialog, settings } = this.session;
    const screen = dialog ? undefined : panes.focused?.screen;
    const modes = screen?.modes;
    const tracking = modes?.mouseTracking ?? 'none';
    const buttons = settings.config.mouse || tracking !== 'none' ? 'drag' : 'none';
    return {
      mouse: tracking === 'any' ? 'any' : buttons,
      kittyFlags: modes?.kittyFlags ?? 0,
      cursorColour: screen?.cursor.colour,
    };
  }
}

/** Paces frames. It has no timer unless a frame has been asked for. */
class FrameClock {
  private timer?: NodeJS.Timeout;
  private dueAt = Infinity;
  private lastFrameAt = -Infinity;

  constructor(private readonly frame: () => void) {}

  /** Asks for a frame `gapMs` after the last one. Requests in one turn of the loop share it. */
  request(gapMs: number): void {
    const dueAt = this.lastFrameAt + gapMs;
    if (this.timer && dueAt >= this.dueAt) return;
    this.dueAt = dueAt;
    clearTimeout(this.timer);
    this.timer = setTimeout(this.tick, Math.max(0, dueAt - performance.now()));
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  private readonly tick = (): void => {
    this.timer = undefined;
    this.lastFrameAt = performance.now();
    this.frame();
  };
}

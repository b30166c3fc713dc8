import type { AgentInfo } from '../../protocol/agent';
import { MAX_PASTE_BYTES, MIB } from '../../protocol/limits';
import { type InputEvent, type Key, isFunctional } from '../../terminal/input/events';
import { commandName, keyName } from '../../terminal/input/key-names';
import { runAction } from '../actions';
import { pasteInto } from '../panes/images';
import type { Session } from '../session';
import { spell } from './keymap';
import { type ClickAt, Pointer } from './pointer';

/** Gives each event to whoever it is for: an action, the dialog or the focused pane. */
export class Router {
  private readonly pointer: Pointer;
  private readonly strays = new StrayKeys();

  constructor(
    private readonly session: Session,
    clickAt: ClickAt,
  ) {
    this.pointer = new Pointer(session, clickAt);
  }

  route(events: InputEvent[]): void {
    for (const event of events) {
      if (this.session.signal.aborted) return;
      if (event.type === 'key') this.key(event);
      else if (event.type === 'mouse') this.pointer.mouse(event);
      else if (event.type === 'focus') this.focus(event.focused);
      else if (event.type === 'paste-refused') this.refusePaste();
      else if (event.type !== 'reply') this.text(event);
    }
  }

  private key(key: Key): void {
    const { session } = this;
    const { prefix, settings } = session;
    const armed = prefix.state === 'armed' || prefix.state === 'paused';
    // Letting go of the prefix, or reaching for Shift, is not the key that follows it.
    if (key.action === 'release' || isFunctional(key)) {
      if (!armed && !session.dialog) session.panes.focused?.send(key);
      return;
    }

    const name = keyName(key);
    const isPrefix = settings.keymap.prefixes.includes(name);
    const action = settings.keymap.actionOn(name) ?? settings.keymap.actionOn(commandName(key));
    if (isPrefix && !armed) return prefix.arm();
    const runs = armed || (prefix.state === 'repeating' && action?.repeats);
    prefix.reset();
    if (!runs) return this.type(key, name);

    if (isPrefix) this.type(key, name);
    else if (action) {
      if (!action.inDialog) session.closeDialogs();
      this.strays.reset();
      if (action.repeats) prefix.repeat();
      runAction(session, action.name);
    } else if (name !== 'Escape') session.say(`${spell(name)} has no action after the prefix`);
    session.changed();
  }

  private type(key: Key, name: string): void {
    const { session } = this;
    const dialog = session.dialog ?? session.welcome;
    if (!session.dialog && !this.mayType()) return;
    if (!dialog) return session.panes.focused?.send(key);
    if (session.dialog && (name === 'Escape' || name === 'C-c')) {
      if (!dialog.back?.()) session.closeDialog();
    } else dialog.key(key);
    session.changed();
  }

  private text(event: Extract<InputEvent, { type: 'paste' | 'byte' }>): void {
    const { session } = this;
    const idle = session.prefix.state === 'idle';
    session.prefix.reset();
    const dialog = session.dialog ?? session.welcome;
    const pane = session.panes.focused;
    if (!dialog && this.mayType() && pane) pasteInto(session, pane, event);
    else if (dialog && event.type === 'paste') {
      if (dialog.paste) dialog.paste(Buffer.from(event.bytes).toString());
      else session.say('the paste was dropped: this dialog takes no text', 'warning');
    }
    if (dialog || !idle) session.changed();
  }

  private mayType(): boolean {
    const { board, tabs, panes } = this.session;
    if (this.strays.isStray(board.focused, tabs.agents)) {
      this.session.say('that agent has gone; keys are dropped until you pause', 'warning');
      return false;
    }
    // From the first key on, the pane keeps to the process that got it.
    if (panes.focused?.input) panes.attached.settle(panes.focused.agent);
    return true;
  }

  private focus(focused: boolean): void {
    this.session.attended = focused;
    this.session.changed();
  }

  private refusePaste(): void {
    this.session.say(`paste refused: it is over the limit of ${MAX_PASTE_BYTES / MIB} MiB`, 'bad');
  }
}

/** A person who has not typed for this long has looked at the screen. */
const PAUSE_MS = 600;

/** When the focused agent vanishes in mid-sentence, the rest must not reach its neighbour. */
class StrayKeys {
  private last?: { id: string; at: number };

  /** Call for each key that is about to be typed. */
  isStray(focused: AgentInfo | undefined, agents: AgentInfo[]): boolean {
    const { last } = this;
    const at = performance.now();
    const moved = last && last.id !== focused?.id && at - last.at < PAUSE_MS;
    const stray = moved && !agents.some(({ id }) => id === last.id);
    this.last = stray ? { ...last, at } : focused && { id: focused.id, at };
    return stray ?? false;
  }

  /** The person has chosen where to type. */
  reset(): void {
    this.last = undefined;
  }
}

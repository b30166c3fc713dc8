import type { Config } from '../../config/config';
import { keyName, parseKeyName } from '../../terminal/input/key-names';

/** An action, as far as keys, the help and the palette know it. */
export interface Binding {
  /** Its name in the `[keys]` table of the config file. */
  name: string;
  title: string;
  /** Its heading in the help. */
  group: string;
  /** After the prefix, by tmux's names. */
  keys: readonly string[];
  /** Actions that differ only in a number or a direction share a row of the help, so that it fits 80x24. */
  family?: string;
  /** Its key works again without the prefix, for a moment. */
  repeats?: boolean;
  /** It acts on an open dialog, where other actions close it. */
  inDialog?: boolean;
  /** The person has defined it, keys and all. */
  isOwn?: boolean;
}

function canonical(names: readonly string[]): string[] {
  return names.flatMap((name) => parseKeyName(name) ?? []).map(keyName);
}

/** A key as it is printed on a keyboard: `C-]` is `Ctrl+]`. */
export function spell(name: string): string {
  return name
    .replace(/C-(?=.)/, 'Ctrl+')
    .replace(/M-(?=.)/, 'Alt+')
    .replace(/S-(?=.)/, 'Shift+');
}

/** Which key runs which action. Keys are compared by `keyName`. */
export class Keymap {
  readonly prefixes: string[];
  private readonly bindings = new Map<string, Binding>();

  constructor(
    { prefix, keys }: Pick<Config, 'prefix' | 'keys'>,
    readonly actions: readonly Binding[],
  ) {
    this.prefixes = canonical(prefix);
    // The person's own bindings come last, so that they take a key from a default one.
    const own = (action: Binding) => Number(action.isOwn || action.name in keys);
    for (const action of actions.toSorted((a, b) => own(a) - own(b))) {
      for (const name of canonical(keys[action.name] ?? action.keys))
        this.bindings.set(name, action);
    }
  }

  actionOn(name: string): Binding | undefined {
    return this.bindings.get(name);
  }

  keysOf(actionName: string): string[] {
    return [...this.bindings]
      .filter(([, { name }]) => name === actionName)
      .map(([key]) => spell(key));
  }

  get prefixLabel(): string {
    return spell(this.prefixes[0] ?? '');
  }

  /** What to press for an action, such as `Ctrl+] d`. */
  label(actionName: string): string {
    return `${this.prefixLabel} ${this.keysOf(actionName)[0] ?? `: ${actionName}`}`;
  }
}

/** Someone who knows the key has pressed it by now. */
const HINTS_AFTER_MS = 700;
/** As tmux's repeat-time. */
const REPEAT_MS = 500;

/**
 * `armed` follows the prefix, and becomes `paused`, which shows the keys. `repeating` follows an
 * action that may be repeated without the prefix.
 */
export class Prefix {
  state: 'idle' | 'armed' | 'paused' | 'repeating' = 'idle';
  private timer?: NodeJS.Timeout;

  constructor(private readonly paused: () => void) {}

  arm(): void {
    this.reset();
    this.state = 'armed';
    this.timer = setTimeout(() => {
      this.state = 'paused';
      this.paused();
    }, HINTS_AFTER_MS);
  }

  repeat(): void {
    this.reset();
    this.state = 'repeating';
    this.timer = setTimeout(() => this.reset(), REPEAT_MS);
  }

  reset(): void {
    clearTimeout(this.timer);
    this.state = 'idle';
  }
}

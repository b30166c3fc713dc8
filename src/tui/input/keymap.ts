import type { Config } from '../../config/config';
import { keyName, parseKeyName } from '../../terminal/input/key-names';
import type { Action } from '../actions';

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
  private readonly bindings = new Map<string, Action>();

  constructor(
    { prefix, keys }: Pick<Config, 'prefix' | 'keys'>,
    readonly actions: readonly Action[],
  ) {
    this.prefixes = canonical(prefix);
    // The person's own bindings come last, so that they take a key from a default one.
    const own = (action: Action) => Number(action.name in keys);
    for (const action of actions.toSorted((a, b) => own(a) - own(b))) {
      for (const name of canonical(keys[action.name] ?? action.keys))
        this.bindings.set(name, action);
    }
  }

  actionOn(name: string): Action | undefined {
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

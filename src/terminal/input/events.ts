/** Modifier bits, as xterm and kitty number them. */
export const SHIFT = 1;
export const ALT = 2;
export const CTRL = 4;

export interface Key {
  type: 'key';
  /** One character, or a name such as `Enter` or `F5`. */
  name: string;
  mods: number;
  /** Only kitty's protocol tells these apart from a press. */
  action?: 'repeat' | 'release';
  /** The character with Shift, and the key's place on a US layout, where the terminal says. */
  shifted?: string;
  base?: string;
  /** What the key types, where the terminal says. */
  text?: string;
}

/** Button numbers as they are on the wire, without the bits for modifiers and motion. */
export const Button = { left: 0, middle: 1, right: 2, none: 3, wheelUp: 64, wheelDown: 65 };

export interface Mouse {
  type: 'mouse';
  action: 'press' | 'release' | 'move';
  button: number;
  mods: number;
  /** Counted from 0. */
  x: number;
  y: number;
}

export type InputEvent =
  | Key
  | Mouse
  | { type: 'paste'; bytes: Uint8Array }
  | { type: 'paste-refused' }
  | { type: 'focus'; focused: boolean }
  /** The terminal's answer to a query, or a sequence that means nothing to us. */
  | { type: 'reply'; sequence: string }
  /** A byte that is not UTF-8, as from a Latin-1 terminal. */
  | { type: 'byte'; value: number };

export function key(name: string, mods = 0): Key {
  return { type: 'key', name, mods };
}

/** Kitty numbers keys such as Caps Lock and Shift itself within this private-use range. */
const FUNCTIONAL = /^[\ue00e-\ue06e]$/;

export function isFunctional({ name }: Key): boolean {
  return FUNCTIONAL.test(name);
}

/** The character on the key, with Shift applied. Undefined for keys such as Enter. */
export function characterOf(pressed: Key): string | undefined {
  if (!/^.$/su.test(pressed.name) || isFunctional(pressed)) return undefined;
  return pressed.mods & SHIFT ? (pressed.shifted ?? pressed.name.toUpperCase()) : pressed.name;
}

/** What the key adds to a line of text, if anything. */
export function textOf(pressed: Key): string | undefined {
  if (pressed.action === 'release' || pressed.mods & ~SHIFT) return undefined;
  return pressed.text ?? characterOf(pressed);
}

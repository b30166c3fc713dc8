import { ALT, CTRL, type Key, SHIFT, characterOf, key } from './events';
import { CONTROL_KEYS, LETTER_KEYS, TILDE_KEYS } from './key-table';
import { latinKey } from './layouts';

export { encodeKey } from './encode-key';

const MODIFIERS = { C: CTRL, M: ALT, S: SHIFT };

const ALIASES = {
  ...{ Space: ' ', Esc: 'Escape', Return: 'Enter', Backspace: 'BSpace', IC: 'Insert' },
  ...{ DC: 'Delete', PPage: 'PageUp', PgUp: 'PageUp', NPage: 'PageDown', PgDn: 'PageDown' },
};

const NAMED = new Map<string, Key>([
  ...[...CONTROL_KEYS.keys(), ...LETTER_KEYS.keys(), ...TILDE_KEYS.keys()].map(
    (name) => [name.toLowerCase(), key(name)] as const,
  ),
  ...Object.entries(ALIASES).map(([alias, name]) => [alias.toLowerCase(), key(name)] as const),
  ['btab', key('Tab', SHIFT)],
]);

/** Reads one of tmux's key names, such as `a`, `Enter`, `C-c`, `^C` or `M-S-Up`. */
export function parseKeyName(text: string): Key | undefined {
  const [, prefixes = '', rest = ''] =
    /^((?:[CMS]-)*)(.+)$/isu.exec(text.replace(/^\^(?=.)/, 'C-')) ?? [];
  let mods = 0;
  for (const [letter, bit] of Object.entries(MODIFIERS)) {
    if (prefixes.toUpperCase().includes(letter)) mods |= bit;
  }
  const named = NAMED.get(rest.toLowerCase());
  if (named) return key(named.name, named.mods | mods);
  if (!/^\P{Cc}$/u.test(rest)) return undefined;
  return key(mods & CTRL ? rest.toLowerCase() : rest, mods);
}

/** The name of a key that gives a command, where a letter of another script goes by its place. */
export function commandName(pressed: Key): string {
  return keyName(latinKey(pressed));
}

/** One name for a key however the terminal spelled it, so that bindings compare as strings. */
export function keyName(pressed: Key): string {
  const character = characterOf(pressed);
  const control = pressed.mods & CTRL;
  // Shift is part of a character, and on a Cyrillic layout Ctrl goes by the key's place.
  const mods = character && !control ? pressed.mods & ~SHIFT : pressed.mods;
  const name = control ? latinKey(pressed).name : (character ?? pressed.name);
  const prefixes = Object.entries(MODIFIERS).map(([letter, bit]) =>
    mods & bit ? `${letter}-` : '',
  );
  const other = mods & ~(CTRL | ALT | SHIFT) ? 'Super-' : '';
  return other + prefixes.join('') + (name === ' ' ? 'Space' : name);
}

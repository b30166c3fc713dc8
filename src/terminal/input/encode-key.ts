import { ALT, CTRL, type Key, SHIFT, characterOf, isFunctional, textOf } from './events';
import { CONTROL_KEYS, LETTER_KEYS, TILDE_KEYS } from './key-table';
import { latinKey } from './layouts';

/** The modes of a program that decide how its keys are spelled. */
export interface KeyModes {
  applicationCursor: boolean;
  kittyFlags: number;
  modifyOtherKeys: number;
}

export const Kitty = { disambiguate: 1, actions: 2, alternates: 4, allKeys: 8, text: 16 };

/** What Ctrl makes of the keys outside `@` to `_` and the letters, as on a VT220. */
const CONTROL_OF: Record<string, number> = {
  ...{ ' ': 0, '2': 0, '`': 0, '3': 27, '4': 28, '5': 29, '6': 30, '~': 30 },
  ...{ '7': 31, '/': 31, '-': 31, '8': 127, '?': 127 },
};

/** The bytes that a terminal in these modes would send. Empty if it would send none. */
export function encodeKey(pressed: Key, modes: KeyModes): string {
  const flags = modes.kittyFlags;
  // Ctrl+C has to interrupt on any layout, so only a program that is told the key's place gets the letter.
  const told = flags & Kitty.alternates && pressed.base;
  const key = pressed.mods & CTRL && !told ? latinKey(pressed) : pressed;
  if (key.action === 'release' && !(flags & Kitty.actions)) return '';
  if (flags & (Kitty.disambiguate | Kitty.actions | Kitty.allKeys)) return kitty(key, modes);
  if (isFunctional(key)) return '';
  return cursorOrFunctionKey(key, modes) ?? otherKey(key, modes.modifyOtherKeys) ?? legacy(key);
}

function cursorOrFunctionKey(
  { name, mods }: Key,
  modes: KeyModes,
  action = '',
): string | undefined {
  const modifiers = mods || action ? `;${mods + 1}${action}` : '';
  // `CSI R` is also a cursor report, so kitty gives F3 its number.
  const letter = modes.kittyFlags && name === 'F3' ? undefined : LETTER_KEYS.get(name);
  if (!letter)
    return TILDE_KEYS.has(name) ? `\x1b[${TILDE_KEYS.get(name)}${modifiers}~` : undefined;
  if (modifiers) return `\x1b[1${modifiers}${letter}`;
  const ss3 = !modes.kittyFlags && (modes.applicationCursor || name.startsWith('F'));
  return `\x1b${ss3 ? 'O' : '['}${letter}`;
}

function legacy(key: Key): string {
  const escape = key.mods & ALT ? '\x1b' : '';
  if (key.name === 'Tab' && key.mods & SHIFT) return `${escape}\x1b[Z`;
  if (key.name === 'BSpace' && key.mods & CTRL) return `${escape}\b`;
  const code = CONTROL_KEYS.get(key.name) ?? controlCode(key);
  if (code !== undefined) return escape + String.fromCharCode(code);
  // Super and its kin have no legacy spelling, and the bare letter would be a stray one.
  if (key.mods & ~(SHIFT | ALT | CTRL)) return '';
  return escape + (key.text ?? characterOf(key) ?? '');
}

function controlCode(key: Key): number | undefined {
  if (!(key.mods & CTRL)) return undefined;
  const character = characterOf(key) ?? '';
  return /^[@-_a-z]$/.test(character) ? character.charCodeAt(0) & 31 : CONTROL_OF[character];
}

/** xterm's modifyOtherKeys. Level 1 respells only the keys whose modifiers would be lost. */
function otherKey(key: Key, level: number): string | undefined {
  if (!level || !key.mods || textOf(key)) return undefined;
  if (key.name === 'Tab' && key.mods === SHIFT) return undefined;
  const keepsMods = key.mods === ALT || controlCode(key) !== undefined || key.name === 'BSpace';
  if (level === 1 && keepsMods) return undefined;
  const code = CONTROL_KEYS.get(key.name) ?? characterOf(key)?.codePointAt(0);
  return `\x1b[27;${key.mods + 1};${code}~`;
}

function kitty(key: Key, modes: KeyModes): string {
  const flags = modes.kittyFlags;
  const action = flags & Kitty.actions && key.action ? (key.action === 'repeat' ? ':2' : ':3') : '';
  const named = cursorOrFunctionKey(key, modes, action);
  if (named) return named;

  const text = textOf(key);
  if (!(flags & Kitty.allKeys)) {
    if (text) return text;
    // These three stay as they were, so that `reset` can be typed after a crash.
    const plain = !key.mods && key.name !== 'Escape' && CONTROL_KEYS.has(key.name);
    if (plain) return key.action === 'release' ? '' : legacy(key);
  }

  // A legacy terminal reports a capital with no Shift, where kitty names the small letter.
  const lower = key.name.toLowerCase();
  const capital = !CONTROL_KEYS.has(key.name) && lower !== key.name;
  const mods = capital ? key.mods | SHIFT : key.mods;
  const shifted = capital ? key.name : key.shifted;
  const codes = [CONTROL_KEYS.get(key.name) ?? lower.codePointAt(0)];
  if (flags & Kitty.alternates) codes.push(shifted?.codePointAt(0), key.base?.codePointAt(0));
  const fields = [
    codes.join(':').replace(/:+$/, ''),
    mods || action ? `${mods + 1}${action}` : '',
    flags & Kitty.text && text ? [...text].map((c) => c.codePointAt(0)).join(':') : '',
  ];
  return `\x1b[${fields.join(';').replace(/;+$/, '')}u`;
}

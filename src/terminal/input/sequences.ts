// What one whole control sequence from the terminal means.
import { Button, CTRL, type InputEvent, type Key, type Mouse, SHIFT, key } from './events';
import { KEY_OF_CODE, KEY_OF_LETTER, KEY_OF_TILDE, SHIFTED_KEY_OF_TILDE } from './key-table';

const CAPS_LOCK = 64;
const NUM_LOCK = 128;
export const MOUSE_MOTION = 32;
/** A mouse report holds Shift, Alt and Ctrl in the same order as a key, two bits higher. */
export const MOUSE_MODS_SHIFT = 2;
const MOUSE_MODS = 7 << MOUSE_MODS_SHIFT;

export function controlKey(code: number): Key {
  const name = KEY_OF_CODE.get(code);
  if (name) return key(name);
  return key(code === 0 ? ' ' : String.fromCharCode(code + 64).toLowerCase(), CTRL);
}

/** `code`, `column` and `row` are as on the wire. */
export function mouseEvent(code: number, column: number, row: number, released: boolean): Mouse {
  const button = code & ~(MOUSE_MODS | MOUSE_MOTION);
  const still = released || button === Button.none ? 'release' : 'press';
  return {
    type: 'mouse',
    action: code & MOUSE_MOTION ? 'move' : still,
    button,
    mods: (code & MOUSE_MODS) >> MOUSE_MODS_SHIFT,
    x: Math.max(0, column - 1),
    y: Math.max(0, row - 1),
  };
}

export function csiEvent(parameters: string, final: string): InputEvent {
  if (!parameters && 'IO'.includes(final)) return { type: 'focus', focused: final === 'I' };
  const mouse = /^<(\d{1,3});(\d{1,5});(\d{1,5})[Mm]$/.exec(parameters + final);
  if (mouse) return mouseEvent(Number(mouse[1]), Number(mouse[2]), Number(mouse[3]), final === 'm');
  const pressed = /^[\d;:]*$/.test(parameters)
    ? (rxvtKey(parameters, final) ?? csiKey(parameters, final))
    : undefined;
  return pressed ?? { type: 'reply', sequence: `\x1b[${parameters}${final}` };
}

/** rxvt tells the modifiers by the last byte. */
const RXVT_MODS: Partial<Record<string, number>> = {
  '~': 0,
  $: SHIFT,
  '^': CTRL,
  '@': CTRL | SHIFT,
};

function rxvtKey(parameters: string, final: string): Key | undefined {
  if (!parameters && /[a-d]/.test(final)) return csiKey('1;2', final.toUpperCase());
  const mods = RXVT_MODS[final];
  const shifted = SHIFTED_KEY_OF_TILDE.get(Number(parameters));
  const name = shifted ?? KEY_OF_TILDE.get(Number(parameters));
  return name && mods !== undefined ? key(name, shifted ? mods | SHIFT : mods) : undefined;
}

function csiKey(parameters: string, final: string): Key | undefined {
  const [codes = [], [modifiers = 0, action] = [], extra = []] = parameters
    .split(';')
    .map((field) => field.split(':').map(Number));
  const [code = 0, shifted, base] = codes;
  const bits = modifiers ? (modifiers - 1) & 0xff : 0;

  let name: string | undefined;
  if (final === 'u') name = nameOfCode(code || extra[0]);
  else if (final === '~') name = code === 27 ? nameOfCode(extra[0]) : KEY_OF_TILDE.get(code);
  else if (code <= 1) name = final === 'Z' ? 'Tab' : KEY_OF_LETTER.get(final);
  if (!name) return undefined;

  const pressed = key(name, (bits & ~(CAPS_LOCK | NUM_LOCK)) | (final === 'Z' ? SHIFT : 0));
  if (action === 2) pressed.action = 'repeat';
  if (action === 3) pressed.action = 'release';
  if (final !== 'u') return pressed;
  const text = extra.map(character).join('');
  if (text) pressed.text = text;
  if (character(shifted)) pressed.shifted = character(shifted);
  if (character(base)) pressed.base = character(base);
  return pressed;
}

function nameOfCode(code = 0): string | undefined {
  return KEY_OF_CODE.get(code === 8 ? 127 : code) ?? character(code);
}

function character(code = 0): string | undefined {
  const text = code <= 0x10ffff ? String.fromCodePoint(code) : '';
  return /^[^\p{Cc}\p{Cs}]$/u.test(text) ? text : undefined;
}

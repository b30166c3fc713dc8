// The numbers and letters that stand for keys, shared by the decoder and the encoder.

/** Sent as `CSI 1 ; mods LETTER`, or as `SS3 LETTER`. */
export const LETTER_KEYS = new Map(
  Object.entries({
    ...{ Up: 'A', Down: 'B', Right: 'C', Left: 'D', Begin: 'E', End: 'F', Home: 'H' },
    ...{ F1: 'P', F2: 'Q', F3: 'R', F4: 'S' },
  }),
);

/** Sent as `CSI NUMBER ; mods ~`. */
export const TILDE_KEYS = new Map(
  Object.entries({
    ...{ Insert: 2, Delete: 3, PageUp: 5, PageDown: 6 },
    ...{ F1: 11, F2: 12, F3: 13, F4: 14, F5: 15, F6: 17, F7: 18, F8: 19, F9: 20, F10: 21 },
    ...{ F11: 23, F12: 24, F13: 25, F14: 26, F15: 28, F16: 29, F17: 31, F18: 32, F19: 33, F20: 34 },
  }),
);

/** Keys that are a control character by themselves. */
export const CONTROL_KEYS = new Map(Object.entries({ Tab: 9, Enter: 13, Escape: 27, BSpace: 127 }));

const inverse = <K, V>(map: Map<K, V>) => [...map].map(([name, code]) => [code, name] as const);

export const KEY_OF_LETTER = new Map(inverse(LETTER_KEYS));

/** tmux, screen and rxvt have numbers of their own for Home and End. */
export const KEY_OF_TILDE = new Map([
  ...inverse(TILDE_KEYS),
  [1, 'Home'],
  [4, 'End'],
  [7, 'Home'],
  [8, 'End'],
]);

/** rxvt and the Linux console send the numbers of F13 to F20 for Shift with F3 to F10. */
export const SHIFTED_KEY_OF_TILDE = new Map(
  [25, 26, 28, 29, 31, 32, 33, 34].map((code, index) => [code, `F${index + 3}`]),
);

const KITTY_KEYPAD_FIRST = 57399;
const KITTY_KEYPAD = [
  ...'0123456789./*-+',
  ...'Enter = , Left Right Up Down PageUp PageDown Home End Insert Delete Begin'.split(' '),
];

/** The keypad's keys become their twins on the main keyboard. */
export const KEY_OF_CODE = new Map([
  ...inverse(CONTROL_KEYS),
  ...KITTY_KEYPAD.map((name, index) => [KITTY_KEYPAD_FIRST + index, name] as const),
]);

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputDecoder } from '../../../src/terminal/input/decoder';
import { key } from '../../../src/terminal/input/events';
import { encodeKey, parseKeyName } from '../../../src/terminal/input/key-names';
import { latinKey } from '../../../src/terminal/input/layouts';

const LEGACY = { applicationCursor: false, kittyFlags: 0, modifyOtherKeys: 0 };

function retype(input, modes = {}) {
  const decoder = new InputDecoder();
  const keys = [...decoder.push(Buffer.from(input)), ...decoder.expire()];
  return keys.map((key) => encodeKey(key, { ...LEGACY, ...modes })).join('');
}

test.each([
  ['Enter', '\r', '\r', '\r'],
  ['S-Enter', '\r', '\x1b[13;2u', '\x1b[27;2;13~'],
  ['escape', '\x1b', '\x1b[27u', '\x1b'],
  ['C-c', '\x03', '\x1b[99;5u', '\x1b[27;5;99~'],
  ['^C', '\x03', '\x1b[99;5u', '\x1b[27;5;99~'],
  ['M-B', '\x1bB', '\x1b[98;4u', '\x1b[27;3;66~'],
  ['BTab', '\x1b[Z', '\x1b[9;2u', '\x1b[Z'],
  ['C-Space', '\0', '\x1b[32;5u', '\x1b[27;5;32~'],
  ['C-Left', '\x1b[1;5D', '\x1b[1;5D', '\x1b[1;5D'],
  ['F3', '\x1bOR', '\x1b[13~', '\x1bOR'],
  ['NPage', '\x1b[6~', '\x1b[6~', '\x1b[6~'],
  ['É', 'É', 'É', 'É'],
  ['-', '-', '-', '-'],
])('%s in legacy, kitty and modifyOtherKeys', (name, ...expected) => {
  const modes = [{}, { kittyFlags: 1 }, { modifyOtherKeys: 2 }];
  expect(modes.map((m) => encodeKey(parseKeyName(name), { ...LEGACY, ...m }))).toEqual(expected);
});

test.each(['', 'hello', 'C-', 'F99', '\x1b', 'constructor'])('%j is no key', (name) => {
  expect(parseKeyName(name)).toBeUndefined();
});

test('arrows follow the cursor key mode', () => {
  expect(retype('\x1b[A', { applicationCursor: true })).toBe('\x1bOA');
  expect(retype('\x1bOA')).toBe('\x1b[A');
});

test('a program gets only the parts of a kitty key that it asked for', () => {
  const shiftThenA = '\x1b[57441;2u\x1b[97:65;2;65u\x1b[97:65;2:3u';
  expect(retype(shiftThenA)).toBe('A');
  expect(retype(shiftThenA, { kittyFlags: 31 })).toBe(shiftThenA);
  expect(retype('\x1b[1089::99;5u')).toBe('\x03');
});

test('Ctrl with a letter of another script goes by the place of its key', () => {
  const modes = [{}, { modifyOtherKeys: 2 }, { kittyFlags: 1 }, { kittyFlags: 5 }];
  const sent = ['\x03', '\x1b[27;5;99~', '\x1b[99;5u', '\x1b[99;5u'];
  expect(modes.map((m) => retype('\x1b[27;5;1089~', m))).toEqual(sent);
  expect(retype('\x1b[1089::99;5u', { kittyFlags: 5 })).toBe('\x1b[1089::99;5u');
});

test.each([
  ['ёйщъжэюЩХ', "`qo];'.O{"],
  ['їієґўχψωשנבضصوㅂㅡ', "]s'\\oxcvabcqw,qm"],
  ['aé?', 'aé?'],
])('the keys of %s are in the places of %s', (typed, places) => {
  expect([...typed].map((letter) => latinKey(key(letter)).name).join('')).toBe(places);
});

test('legacy typing reaches a legacy program byte for byte', () => {
  const character = fc.oneof(
    fc.string({ unit: 'binary-ascii', minLength: 1, maxLength: 1 }).filter((c) => c !== '\x1b'),
    fc.string({ unit: 'grapheme', minLength: 1, maxLength: 1 }),
  );
  fc.assert(
    fc.property(character, fc.constantFrom('', '\x1b'), (typed, alt) => {
      expect(retype(alt + typed)).toBe(alt + typed);
    }),
    { numRuns: 1000 },
  );
});

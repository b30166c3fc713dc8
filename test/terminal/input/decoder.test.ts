import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MAX_PASTE_BYTES } from '../../../src/protocol/limits';
import { InputDecoder } from '../../../src/terminal/input/decoder';
import { keyName } from '../../../src/terminal/input/key-names';

function decode(...chunks) {
  const decoder = new InputDecoder();
  const events = chunks.flatMap((chunk) =>
    chunk === PAUSE ? decoder.expire() : decoder.push(Buffer.from(chunk)),
  );
  return [...events, ...decoder.expire()];
}
const PAUSE = Symbol('the decoder runs out of patience');
const names = (...chunks) => decode(...chunks).map((e) => (e.type === 'key' ? keyName(e) : e.type));

test.each([
  ['aZ é漢🙂', ['a', 'Z', 'Space', 'é', '漢', '🙂']],
  ['\r\t\x7f\x03\x00\x1d\x1c', ['Enter', 'Tab', 'BSpace', 'C-c', 'C-Space', 'C-]', 'C-\\']],
  ['\x1b[A\x1bOB\x1b[1;5C\x1b[Z\x1b[3~', ['Up', 'Down', 'C-Right', 'S-Tab', 'Delete']],
  ['\x1b[1~\x1b[15;2~\x1bOP', ['Home', 'S-F5', 'F1']],
  ['\x1bb\x1b\r\x1bé\x1bOx', ['M-b', 'M-Enter', 'M-é', 'M-O', 'x']],
  ['\x1b\x1b\x1b\x1dd', ['Escape', 'Escape', 'C-M-]', 'd']],
  [
    '\x1b[a\x1b[d\x1bOb\x1b\x1b[A\x1b\x1b[I',
    ['S-Up', 'S-Left', 'C-Down', 'M-Up', 'Escape', 'focus'],
  ],
  [
    '\x1b[23$x\x1b[11^\x1b[3@\x1b[7$\x1b[25~',
    ['S-F11', 'x', 'C-F1', 'C-S-Delete', 'S-Home', 'S-F3'],
  ],
  ['\x1b[[A\x1b[[E\x1b[?2026;2$y', ['F1', 'F5', 'reply']],
  ['\x1b[27;5;1098~\x1b[27;5;1089~\x1b[968;5u', ['C-]', 'C-c', 'C-c']],
  ['\x1b[13;2u\x1b[27;2;13~\x1b[27u\x1b[57414u', ['S-Enter', 'S-Enter', 'Escape', 'Enter']],
  ['\x1b[93;5u\x1b[27;5;93~\x1b[93;133u\x1b[1098::93;5u', ['C-]', 'C-]', 'C-]', 'C-]']],
  ['\x1b[47:63;2u\x1b[27;2;63~', ['?', '?']],
  ['\x1b[I\x1b[?62;c\x1b]11;rgb:0/0/0\x1b\\\x1bP>|x\x1b\\', ['focus', 'reply', 'reply', 'reply']],
])('%j is %j', (input, expected) => {
  expect(names(input)).toEqual(expected);
});

test('reads SGR and X10 mouse reports', () => {
  expect(decode('\x1b[<16;10;20m', Buffer.from([27, 91, 77, 64, 232, 33]))).toEqual([
    { type: 'mouse', action: 'release', button: 0, mods: 4, x: 9, y: 19 },
    { type: 'mouse', action: 'move', button: 0, mods: 0, x: 199, y: 0 },
  ]);
});

describe('a pause', () => {
  const patience = (input) => {
    const decoder = new InputDecoder();
    decoder.push(Buffer.from(input));
    return decoder.patienceMs;
  };

  test('after Esc makes it a key within 30 ms', () => {
    expect(patience('\x1b')).toBeLessThan(30);
    expect(names('\x1b', PAUSE, '\x1b[<35;10;20M')).toEqual(['Escape', 'mouse']);
  });

  test('inside a mouse report never types its tail', () => {
    for (const head of ['\x1b[', '\x1b[<35;74;']) expect(patience(head)).toBeGreaterThan(300);
    expect(names('\x1b[<35;74;', '9M')).toEqual(['mouse']);
    expect(names('\x1b', PAUSE, '[<35;74;9M')).toEqual(['Escape', 'mouse']);
  });

  test('needs no timer after a whole key', () => {
    expect(patience('a\x1b[A')).toBeUndefined();
  });
});

describe('a paste', () => {
  test('is one event, whatever it holds', () => {
    const text = 'a\x1dd\x1b[A\x1b[200~é\r';
    expect(decode(`\x1b[200~${text}\x1b[201~`)).toEqual([
      { type: 'paste', bytes: Buffer.from(text) },
    ]);
  });

  test('may be as long as the limit', () => {
    const [event] = decode('\x1b[200~', 'x'.repeat(MAX_PASTE_BYTES), '\x1b[201~');
    expect(event.bytes.length).toBe(MAX_PASTE_BYTES);
  });

  test('past the limit is refused, and none of it is typed', () => {
    const chunks = ['\x1b[200~', 'x'.repeat(MAX_PASTE_BYTES), '\x1dd', '\x1b[201~y'];
    expect(names(...chunks)).toEqual(['paste-refused', 'y']);
  });
});

const fragment = fc.oneof(
  fc.constantFrom(
    ...['\x1b', '\x1b[', '\x1bO', '\x1b]1', '\x1bP>|', '\x1b\\', '\x07', '\x1b[M', '\x1b[<'],
    ...['\x1b[200~', '\x1b[201~', '35;', '1;5', ':', '27', 'u', '~', 'A', 'M', 'é', '🙂', '\r'],
  ),
  fc.uint8Array({ maxLength: 4 }),
);
const stream = fc
  .array(fragment, { maxLength: 30 })
  .map((parts) => Buffer.concat(parts.map((part) => Buffer.from(part))));

test('gives the same events wherever its input is split', () => {
  fc.assert(
    fc.property(stream, fc.array(fc.nat(100)), (bytes, cuts) => {
      const edges = [0, ...cuts.sort((a, b) => a - b), bytes.length];
      const chunks = edges.slice(1).map((end, index) => bytes.subarray(edges[index], end));
      expect(decode(...chunks)).toEqual(decode(bytes));
    }),
    { numRuns: 3000 },
  );
});

test('reads the prefix again after any input and a pause', () => {
  fc.assert(
    fc.property(stream, (bytes) => {
      expect(names(bytes, PAUSE, '\x1dd').slice(-2)).toEqual(['C-]', 'd']);
    }),
    { numRuns: 3000 },
  );
});

// Random output of a program, for the property tests.
import fc from 'fast-check';

const small = fc.integer({ min: 0, max: 14 });
const csi = (...parts) =>
  fc
    .tuple(...parts.map((p) => (typeof p === 'string' ? fc.constant(p) : p)))
    .map((p) => `\x1b[${p.join('')}`);
const oneOf = (list) => fc.constantFrom(...list.split(' '));

export const sizes = fc.record({
  cols: fc.integer({ min: 2, max: 24 }),
  rows: fc.integer({ min: 1, max: 7 }),
});

/** Text on whose width every emulator agrees. */
export const plainText = fc.oneof(
  fc.string({ maxLength: 30 }),
  oneOf('日本語 한 é e\u0301 ─│ ✅ ❯ x日y'),
  fc.constant(' '.repeat(12)),
);

export const disputedText = oneOf('⚠️ 👨‍👩‍👧 🫠 🇯🇵 👍🏽 1️⃣ \u0301 \u200d \ufe0f 👨 ⚠');

export const styles = fc.oneof(
  csi(oneOf('0 1 2 3 4 5 7 8 9 21 22 23 24 25 27 28 29 53 55 4:3 4:0 31 42 39 49 93 104 59'), 'm'),
  csi(oneOf('38;5;200 48;5;3 38;2;1;2;3 48;2;250;128;0 58;5;9 58:2::255:255:255 58;2;9;8;7'), 'm'),
  oneOf('; ;https://a.example id=1;https://b.example').map((link) => `\x1b]8;${link}\x1b\\`),
);

export const drawing = fc.oneof(
  { arbitrary: oneOf('\r\n \r \n \b \t \x1bM \x1bD \x1bE'), weight: 3 },
  { arbitrary: csi(small, oneOf('A B C D E F G d @ P X L M S T I Z')), weight: 3 },
  { arbitrary: csi(small, ';', small, oneOf('H H H r')), weight: 2 },
  csi(oneOf('0 1 2'), oneOf('J K')),
  csi('?', oneOf('1049 25'), oneOf('h l')),
);

export const modes = fc.oneof(
  csi(
    '?',
    oneOf('1 6 7 9 25 45 47 1000 1002 1003 1004 1006 1047 1048 1049 2004 2026'),
    oneOf('h l'),
  ),
  csi(oneOf('4h 4l 20h 20l 3g g !p s u 3b >4;2m >4m >5u >1u <u =3u 1"q 0"q ?J ?2K')),
  csi(fc.nat(6), ' q'),
  oneOf('7 8 7 8 H = > (0 (B )0 *A n c #8').map((rest) => `\x1b${rest}`),
  oneOf('\x0e \x0f \x1b]0;tïtle\x07 \x1b]2;other\x1b\\ \x1bP+q544e\x1b\\ \x1b_Gi=1\x1b\\'),
);

export const outputOf = (...pieces) =>
  fc.array(fc.oneof(...pieces), { maxLength: 40, size: 'max' }).map((list) => list.join(''));

export const anyOutput = outputOf(plainText, disputedText, styles, drawing, modes, modes);

const number = fc.oneof(
  fc.nat(30),
  fc.constantFrom('', 1049, 2 ** 31, '9'.repeat(30), '4:9', '2::1'),
);
/** Well formed or not, known or not, and with counts of any size. */
export const anySequence = fc
  .tuple(
    fc.constantFrom(
      '\x1b[',
      '\x1b[',
      '\x1b[?',
      '\x1b[>',
      '\x1b[=',
      '\x1b]',
      '\x1bP',
      '\x1b',
      '\u009b',
      '\u009d',
    ),
    fc.array(number, { maxLength: 6 }),
    fc.constantFrom('', '', '', ' ', '$', "'", '"', '#'),
    fc.integer({ min: 0x30, max: 0x7e }),
  )
  .map(
    ([opener, numbers, middle, final]) =>
      opener + numbers.join(';') + middle + String.fromCharCode(final),
  );

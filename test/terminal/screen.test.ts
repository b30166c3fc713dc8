import { describe, expect, test, vi } from 'vitest';
import { Grid } from '../../src/terminal/grid';
import { Screen } from '../../src/terminal/screen';
import { MAX_STRING_BYTES } from '../../src/terminal/whole-sequences';
import { textWidth } from '../../src/terminal/widths';

function screenOf(output = '', { cols = 20, rows = 4, scrollback = 100 } = {}) {
  const replies = [];
  const screen = new Screen({ size: { cols, rows }, scrollback, onReply: (r) => replies.push(r) });
  screen.write(output);
  return Object.assign(screen, { replies });
}
const numbered = (count) => Array.from({ length: count }, (_, n) => String(n));

describe('scrollback', () => {
  test('keeps the rows that leave a region starting at the top', () => {
    const screen = screenOf(`${numbered(12).join('\r\n')}\x1b[1;10r\x1b[3S\x1b[r`, { rows: 12 });
    expect(screen.topRow).toBe(3);
    expect(screen.lines(0, 99)).toEqual([...numbered(10), '', '', '', '10', '11']);
  });

  test('takes nothing from a lower region or from the alternate screen', () => {
    expect(screenOf('a\r\nb\r\nc\x1b[2;3r\x1b[S\x1b[3H\n').topRow).toBe(0);
    expect(screenOf(`\x1b[?1049h${'a\r\n'.repeat(9)}\x1b[S`).topRow).toBe(0);
  });

  test('numbers rows for good, and is read in pages', () => {
    const screen = screenOf(numbered(1004).join('\r\n'), { scrollback: 300 });
    expect([screen.firstRow, screen.topRow]).toEqual([700, 1000]);
    expect(screen.lines(0, 702)).toEqual(['700', '701']);
    expect(screen.lines(999, 99)).toEqual(['999', '1000', '1001', '1002', '1003']);
    expect(screen.lines(2000, 5)).toEqual([]);
    expect([screen.rowText(-1), screen.rowText(-301)]).toEqual(['999', '']);
  });

  test('keeps styles, and the spaces at which a line wraps', () => {
    const screen = screenOf('\x1b[31mabc  \x1b[mf  \r\n\n\n\n\n', { cols: 5 });
    expect(screen.history(0, 2)).toEqual([
      { ansi: '\x1b[31mabc  \x1b[m', wrapped: false },
      { ansi: 'f', wrapped: true },
    ]);
    expect(screen.lines(0, 2)).toEqual(['abc  ', 'f']);
  });

  test.each(['\x1b[2J\x1b[3J', '\x1bc'])('is emptied by %j, and its numbers go on', (clear) => {
    const screen = screenOf(`${numbered(10).join('\r\n')}${clear}`);
    expect([screen.firstRow, screen.topRow]).toEqual([6, 6]);
    expect(screen.lines(0, 99)).toEqual(['', '', '', '']);
  });
});

describe('widths', () => {
  test.each([
    ...['✅', '⚠️', '👨‍👩‍👧', '🫠', '🇯🇵', '👍🏽', '1️⃣', '日', '\u1112\u1161\u11ab'].map((text) => [
      text,
      2,
    ]),
    ...['⚠', '❯', 'e\u0301'].map((text) => [text, 1]),
  ])('%s is one cluster of %i cells, however it is split', (text, width) => {
    const screen = screenOf();
    for (const byte of Buffer.from(text)) screen.write(Uint8Array.of(byte));
    expect(screen.cell(0, 0)).toMatchObject({ chars: text, width });
    expect([screen.cursor.x, textWidth(text)]).toEqual([width, width]);
  });
});

describe('queries', () => {
  const ANSWERS = [
    ['\x1b]10;?\x07', '\x1b]10;rgb:1111/2222/3333\x07'],
    ['\x1b]11;?\x1b\\', '\x1b]11;rgb:ffff/ffff/ffff\x1b\\'],
    ['\x1b]4;196;?\x07', '\x1b]4;196;rgb:ffff/0000/0000\x07'],
    ['\x1b]10;#123\x07\x1b]10;?\x07', '\x1b]10;rgb:1111/2222/3333\x07'],
    ['\x1b]12;rgb:f/80/0\x07\x1b]12;?\x07', '\x1b]12;rgb:ffff/8080/0000\x07'],
    ['\x1b]4;1;#123456\x07\x1b]4;1;?\x07', '\x1b]4;1;rgb:1212/3434/5656\x07'],
    ['\x1b]4;9;#123456\x07\x1b]104\x07\x1b]4;9;?\x07', '\x1b]4;9;rgb:ffff/0000/0000\x07'],
    ['\x1b[?996n', '\x1b[?997;2n'],
    ['\x1b]11;#000\x07\x1b[?996n', '\x1b[?997;1n'],
    ['\x1bP$qm\x1b\\', '\x1bP1$r0m\x1b\\'],
    ['\x1b[4:3m\x1bP$qm\x1b\\', '\x1bP1$r0;4:3m\x1b\\'],
    ['\x1b[1;38;5;48;48;2;1;2;3m\x1bP$qm\x1b\\', '\x1bP1$r0;1;38:5:48;48:2::1:2:3m\x1b\\'],
    ['\x1b[5 q\x1bP$q q\x1b\\', '\x1bP1$r5 q\x1b\\'],
    ['\x1b[2;3r\x1bP$qr\x1b\\', '\x1bP1$r2;3r\x1b\\'],
    ['\x1b[5 q\x1b[?12$p', '\x1b[?12;1$y'],
    ['\x1b[?1007$p', '\x1b[?1007;3$y'],
    ['\x1b[14t', '\x1b[4;128;320t'],
    ['\x1b[15t', '\x1b[5;128;320t'],
    ['\x1b[16t', '\x1b[6;32;16t'],
    ['\x1b[19t', '\x1b[9;4;20t'],
    ['\x1b[2;4r\x1b[?6h\x1b[?6n', '\x1b[?1;1R'],
    ['\x1b[>5u\x1b[?u', '\x1b[?5u'],
    ['\x1b[>q', '\x1bP>|agents\x1b\\'],
    ['\x1b[18t', '\x1b[8;4;20t'],
    ['\x1b[c', '\x1b[?1;2c'],
    ['\x1b[5n', '\x1b[0n'],
    [`${'x'.repeat(20)}\x1b[6n`, '\x1b[1;20R'],
    ['\x1b[2;4r\x1b[?6h\x1b[6n', '\x1b[1;1R'],
    ['\x1b[?2026$p', '\x1b[?2026;2$y'],
    ['\x1b[?2027$p', '\x1b[?2027;3$y'],
    ['\x1b[?1016h\x1b[?1016$p', '\x1b[?1016;0$y'],
    ['\x1b[>4;2m\x1b[?4m', '\x1b[>4;2m'],
    ['\x1b[>4;2m\x1b[>4;?m', '\x1b[>4;2m'],
    ['\x1bP+q544e\x1b\\', '\x1bP0+r\x1b\\'],
    ['\x1b]7501;?\x1b\\', '\x1b]7501;?\x1b\\'],
  ];

  test.each(ANSWERS)('%j is answered once', (query, answer) => {
    const screen = screenOf();
    screen.colours = { foreground: 'rgb:1111/2222/3333', background: 'rgb:ffff/ffff/ffff' };
    screen.write(query);
    expect(screen.replies).toEqual([answer]);
  });

  test('the clipboard and the title are never told', () => {
    expect(screenOf('\x1b]52;c;?\x07\x1b]2;rm -rf\x07\x1b[21t\x1b[20t').replies).toEqual([]);
  });
});

describe('events', () => {
  test('fire where the sequence stood', () => {
    const screen = screenOf();
    const seen = [];
    for (const event of ['osc', 'mode', 'clipboard', 'bell']) {
      screen.on(event, (...args) => seen.push([screen.rowText(0), event, ...args]));
    }
    screen.write(
      'a\x1b]133;B\x07b\x1b[?2004hc\x1b]52;c;aGk\x07\x1b]52;c;?\x07d\x07\x1b]7501;state=idle\x07',
    );
    expect(seen).toEqual([
      ['a', 'osc', 133, 'B'],
      ['ab', 'mode', 2004, true],
      ['abc', 'clipboard', 'aGk='],
      ['abcd', 'bell'],
      ['abcd', 'osc', 7501, 'state=idle'],
    ]);
    screen.write('\x1b]7501;state=working:id=bde8\x07');
    expect(screen.programStatus).toBe('state=idle');
  });
});

test('a notification is announced with its text, and a progress bar is not', () => {
  const screen = screenOf();
  const texts = [];
  screen.on('notification', (text) => texts.push(text));
  const strings = ['9;Built', '9;4;1;50', '9;3 failed', '777;notify;CI;red', '777;preexec'];
  for (const osc of [...strings, '99;i=1;Hello', '99;i=1:p=?;']) screen.write(`\x1b]${osc}\x07`);
  expect(texts).toEqual(['Built', '3 failed', 'CI: red', 'Hello']);
});

test('colours that a program redefines are drawn, by a copy too, until it resets them', () => {
  const screen = screenOf('\x1b]4;1;#102030\x07\x1b]11;#405060\x07\x1b[31ma\x1b[32mb');
  const drawn = (source) => {
    const grid = new Grid(source.size);
    source.paint(grid, grid.bounds);
    return [0, 1, 9].map((x) => [grid.cell(x, 0).fg, grid.cell(x, 0).bg].join());
  };
  for (const source of [screen, screenOf(screen.snapshot())])
    expect(drawn(source)).toEqual(['#102030,#405060', '2,#405060', ',#405060']);
  screen.write('\x1b]104;1\x07\x1b]111\x07');
  expect(drawn(screen)).toEqual(['1,', '2,', ',']);
});

describe('a write', () => {
  test('is parsed before it returns, and returns only whole characters and sequences', () => {
    const screen = screenOf();
    const pieces = ['a', '\x1b[1;31m', '日', '\x1b]2;tïtle\x1b\\', '\x1b(B', '\x1b]2;b\x07', '😀'];
    const taken = [...Buffer.from(pieces.join(''))].map((byte) =>
      Buffer.from(screen.write(Uint8Array.of(byte))).toString(),
    );
    expect(taken.filter(Boolean)).toEqual(pieces);
    expect(screen.rowText(0)).toBe('a日😀');
  });
});

describe('limits', () => {
  // Unclamped, each of these takes minutes or all the memory.
  test.each([...'bLMST^IZ@PX'])('the count of CSI %s is clamped', (final) => {
    const screen = screenOf(`a\x1b[2000000000${final}`.repeat(50));
    screen.write('\x1b[2J\x1b[Hfine');
    expect(screen.rowText(0)).toBe('fine');
  });

  test.each(['\x1b]0;', '\x1b]9999;', '\x1bP$q', '\x1b_G'])(
    'an endless %j string is dropped',
    (opener) => {
      const screen = screenOf(opener);
      const piece = Buffer.alloc(MAX_STRING_BYTES / 16, 'x');
      for (let i = 0; i < 20; i++) expect(screen.write(piece)).toHaveLength(0);
      expect(screen.write('xx\x1b\\fine').length).toBeLessThan(10);
      expect([screen.rowText(0), screen.title]).toEqual(['fine', '']);
    },
  );

  test('a large copy arrives whole, and the emulator parses neither it nor an image', () => {
    const base64 = Buffer.alloc(1_350_000, 'copy').toString('base64');
    const screen = screenOf();
    const parse = vi.spyOn(screen.xterm, 'parse');
    const copies = [];
    screen.on('clipboard', (data) => copies.push(data));
    const output = `a\x1b]52;c;${base64}\x1b\\b\x1b]1337;File=:${base64}\x07c\x1b]52;c;${base64}\x18d`;
    const bytes = Buffer.from(output);
    for (let at = 0; at < bytes.length; at += 4096) screen.write(bytes.subarray(at, at + 4096));
    expect([screen.rowText(0), copies.length, copies[0] === base64]).toEqual(['abcd', 1, true]);
    expect(parse.mock.calls.reduce((sum, [part]) => sum + part.length, 0)).toBeLessThan(40_000);
  });

  test('marks, titles and links are capped', () => {
    const long = 'x'.repeat(100_000);
    const screen = screenOf(`a${'\u0301'.repeat(100_000)}\x1b]2;${long}\x07\x1b]8;;${long}\x07b`);
    expect(screen.cell(0, 0).chars).toHaveLength(16);
    expect(screen.title).toHaveLength(512);
    expect(screen.cell(1, 0)).toMatchObject({ chars: 'b', link: '' });
  });
});

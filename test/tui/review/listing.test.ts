import { expect, test } from 'vitest';
import { layOut } from '../../../src/tui/chrome/line';
import { chooseTheme } from '../../../src/tui/chrome/theme';
import { commentOn, messageOfComments } from '../../../src/tui/review/comments';
import { Listing } from '../../../src/tui/review/listing';
import { parsePatch } from '../../../src/tui/review/patch';
import { colourLine } from '../../../src/tui/review/syntax';

const patchOf = (path, ...lines) =>
  parsePatch({ path, summary: null, patch: `diff --git a/x b/x\n${lines.join('\n')}\n` });
const added = (path, ...texts) =>
  patchOf(path, '--- /dev/null', '+++ b/x', '@@ -0,0 +1,9 @@', ...texts.map((text) => `+${text}`));

test('lines are numbered, and nothing in them passes for a header or hides', () => {
  const { lines, remarks } = patchOf(
    'x',
    ...['old mode 100644', 'new mode 100755', '--- a/x', '+++ b/x', '@@ -7,2 +9,2 @@ f()'],
    ...['--- dashes', '+++ pluses\r', ' \ta\x1b[8m', '\\ No newline at end of file'],
  );
  expect(remarks).toEqual(['old mode 100644', 'new mode 100755']);
  expect(lines).toEqual([
    { sign: '-', text: '-- dashes', old: 7, new: 9, heading: '@@ -7,2 +9,2 @@ f()' },
    { sign: '+', text: '++ pluses', old: 8, new: 9 },
    { sign: ' ', text: '    a<1b>[8m', old: 8, new: 10, remark: 'No newline at end of file' },
  ]);
});

test('the cursor and a range stay on their code when lines and files come before it', () => {
  const listing = new Listing();
  listing.show([added('b', 'one', 'two', 'three')], []);
  Object.assign(listing, { mark: 3 }).moveTo(4);
  listing.show([added('a', 'two'), added('b', 'zero', 'one', 'two', 'three')], []);
  expect(listing.range.map(({ text, new: number }) => [text, number])).toEqual([
    ['two', 3],
    ['three', 4],
  ]);
});

test('the cursor returns to a line that was missing for a moment, unless it has been moved', () => {
  const listing = new Listing();
  const whole = () => listing.show([added('a', 'zero', 'one', 'two', 'three')], []);
  listing.show([added('a', 'one', 'two', 'three')], []);
  listing.moveTo(4);
  for (const torn of [[added('a', 'zero', 'one', 'tw')], [added('a')], []]) {
    listing.show(torn, []);
    listing.moveTo(listing.cursor);
  }
  whole();
  expect(listing.current.text).toBe('three');

  listing.show([added('a', 'zero', 'one', 'two')], []);
  listing.moveTo(listing.cursor - 1);
  whole();
  expect(listing.current.text).toBe('one');
});

test('a comment whose code or file has gone is still shown, with its place', () => {
  const before = added('a', 'one', 'two');
  const comments = ['a', 'gone'].map((path) => ({
    ...commentOn(path, [before.lines[1]]),
    text: 'no',
  }));
  const listing = new Listing();
  listing.show([added('a', 'one', 'other')], comments);
  expect(listing.entries.slice(0, 3).map(({ text }) => text)).toEqual([
    'gone:2: no',
    'a',
    'a:2: no',
  ]);
});

test('a long range is quoted in part', () => {
  const { lines } = added('a', ...Array.from({ length: 100 }, (_, n) => `line ${n + 1}`));
  expect(messageOfComments([{ ...commentOn('a', lines), text: 'Too long.' }])).toMatch(
    /1\. a:1-100\n> \+line 1\n[^]*> \+line 40\n> \(and 60 more lines\)\nToo long\.$/,
  );
});

test('colours cover all of a line, run on through a comment, and keep the two sides apart', () => {
  const patch = patchOf('a.ts', '@@ -1 +1 @@', '-/* old', '+if (a < b) /* new', '+on */ "&"');
  const spans = patch.lines.map((_, index) => colourLine(patch, index));
  expect(spans.map((line) => line.map(({ text }) => text).join(''))).toEqual(
    patch.lines.map(({ text }) => text),
  );
  expect(spans.map(([first]) => first.tone)).toEqual(['quiet', 'keyword', 'quiet']);
  expect(colourLine(added('notes.unknown', 'if'), 0)).toBeUndefined();
});

test('a line that is cut between two colours is marked as cut', () => {
  const drawn = (...texts) =>
    layOut({ left: texts.map((text) => ({ text })) }, 4, chooseTheme('plain', {}))
      .map(({ text }) => text)
      .join('');
  expect([drawn('a ??', ' b'), drawn('a ', '   ', 'b'), drawn('a ??', '  ')]).toEqual([
    'a ?~',
    'a  ~',
    'a ??',
  ]);
});

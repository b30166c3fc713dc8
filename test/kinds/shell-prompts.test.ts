import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readingsAtMarkers } from '../../src/kinds/replay';
import { shell } from '../../src/kinds/shell';

const ON = '\x1b[?2004h';
const ENTER = '\r\n\x1b[?2004l\r';
const ZSH = '\r\x1b[0m\x1b[27m\x1b[24m\x1b[J';

function read(writes, cols = 40) {
  const events = [...writes.map((data) => ({ type: 'output', data })), { type: 'marker' }];
  return readingsAtMarkers({ size: { cols, rows: 12 }, events }, shell)[0];
}

const prompts = fc.constantFrom(
  '$ ',
  '> ',
  'me@box:~$ ',
  '[0] <api> # ',
  '➜  api ',
  'λ ',
  '❯ ',
  'api>',
  '~/api ',
);
const drafts = fc.string({ unit: fc.constantFrom(...'ab $>#%❯你'), minLength: 1, maxLength: 90 });
const widths = fc.integer({ min: 20, max: 120 });

test('whatever is typed after a prompt is the draft, at any width', () => {
  fc.assert(
    fc.property(prompts, drafts, widths, (prompt, draft, cols) => {
      expect(read([ON + prompt], cols).composer).toBe('empty');
      expect(read([ON + prompt, draft], cols)).toMatchObject({ composer: 'draft', draft });
    }),
  );
});

test('keys typed ahead are a draft, although they come in one write with the next prompt', () => {
  fc.assert(
    fc.property(prompts, drafts, widths, (prompt, draft, cols) => {
      const writes = [ON + prompt, 'sleep 1', ENTER, draft, ON + prompt + draft];
      expect(read(writes, cols)).toMatchObject({ composer: 'draft', draft });
    }),
  );
});

test.each([
  ['a numbered prompt', [`${ON}In [1]: `, '1', ENTER, `${ON}In [2]: `]],
  ['a prompt in two writes', [`${ON}me@box $ `, ENTER, `${ON}me@b`, 'ox $ ']],
  [
    'a theme that adds the branch later',
    [`${ZSH}➜ api \x1b[K${ON}`, `${ZSH}➜ api git:(main) \x1b[K`],
  ],
  ['a prompt that has lost its last part', [`${ON}➜ api ✗ `, ENTER, `${ON}➜ api `]],
  ['a first prompt in two writes', [`${ON}me@b`, 'ox $ ']],
  ['a prompt in two writes, cut at a space', [`${ON}➜ api $ `, ENTER, `${ON}➜ api `, '$ ']],
  ['the last of the prompts for several lines', ['$ ', 'if a\r\nthen b\r\nfi\r\n', '> ', '> $ ']],
  ['the same, with a prompt amid the echo', ['$ ', 'if a\r\n> ', 'then b\r\nfi\r\n', '> $ ']],
  ['a prompt that was just set to "> "', [`${ON}$ `, `PS1='> '`, ENTER, `${ON}> `]],
])('%s is empty', (_, writes) => {
  expect(read(writes).composer).toBe('empty');
});

test.each([
  ['keys in one write with a redrawn prompt', [`${ZSH}% \x1b[K${ON}`, `${ZSH}% ls \x1b[K`], 'ls '],
  ['a prompt typed after a command', ['$ ', 'true', '\r\n$ ', '$ '], '$ '],
  ['one prompt more than lines', ['$ ', 'a\r\nb\r\n', '$ $ ', '$ '], '$ '],
  ['a pasted line like the prompt', [`${ON}$ `, 'a\r\n$ '], 'a\n$ '],
])('%s: a draft', (_, writes, draft) => {
  expect(read(writes)).toMatchObject({ composer: 'draft', draft });
});

import { describe, expect, test } from 'vitest';
import { buttonsAt, numberedDialog, pointedDialog } from '../../src/kinds/read/choices';
import { Screen } from '../../src/terminal/screen';

const STYLE = { top: /^─/ };

function screenOf(text, cols = 40) {
  const screen = new Screen({ size: { cols, rows: 12 }, scrollback: 0 });
  screen.write(`\x1b[?25l${text.replaceAll('\n', '\r\n')}`);
  return screen;
}
const choicesOf = (dialog) =>
  dialog?.choices.map(({ label, keys }) => `${label}: ${keys.join(' ')}`);

describe('a numbered list', () => {
  test('a list in the text above it is text, a wrapped label is whole, and a description is left out', () => {
    const rows = [
      'an earlier answer',
      '────',
      ' Run this plan?',
      '   1. Delete everything',
      ' ❯ 1. Yes, and do not ask again in this',
      '      folder',
      '   2. No',
      '      It asks what to do',
    ];
    const dialog = numberedDialog(screenOf(rows.join('\n')), STYLE);
    expect(dialog?.text).toBe('Run this plan?\n1. Delete everything');
    expect(choicesOf(dialog)).toEqual(['Yes, and do not ask again in this folder: 1', 'No: 2']);
  });

  test.each([
    ['has scrolled past its first choice', '   1. A step of the plan\n\n ❯ 3. Always\n   4. No'],
    ['starts above the screen', ' ❯ 2. Always\n   3. No'],
    ['has no pointer', '   1. Build\n   2. Test'],
    ['has two pointers', ' > 1. Build\n > 2. Test'],
  ])('one that %s has no choices', (_, text) => {
    expect(numberedDialog(screenOf(text), STYLE)).toBeUndefined();
  });

  test('while the caret is in a field, a digit would be text', () => {
    const screen = screenOf('Which?\n   1. Red\n ❯ 2. my own wor\x1b[?25h');
    expect(numberedDialog(screen, STYLE)).toEqual({ text: 'Which?', choices: [] });
  });
});

test('a list without numbers is taken by arrows, unless a row could be the rest of the one above', () => {
  const list = 'Trust?\n\n   No, exit\n ❯ Yes, I trust it\n   Ask later\n\n enter';
  expect(choicesOf(pointedDialog(screenOf(list), 3, STYLE))).toEqual([
    'No, exit: Up Enter',
    'Yes, I trust it: Enter',
    'Ask later: Down Enter',
  ]);
  expect(choicesOf(pointedDialog(screenOf(list, 22), 3, STYLE))).toEqual([]);
});

test('buttons are choices only if exactly one is lit', () => {
  const choices = buttonsAt(screenOf('  Allow once   \x1b[43mReject\x1b[m   enter confirm'), 0, 0);
  expect(choicesOf({ choices })).toEqual(['Allow once: Left Enter', 'Reject: Enter']);
  expect(buttonsAt(screenOf('  Allow once   Reject'), 0, 0)).toEqual([]);
});

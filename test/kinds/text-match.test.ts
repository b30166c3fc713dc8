import { expect, test } from 'vitest';
import { TextMatch } from '../../src/kinds/submit/text-match';
import { drafted } from '../agent/driver';

test('a paste is known when it is wrapped, collapsed or scrolled, but not behind other text', () => {
  const match = new TextMatch('first line\nsecond line');
  const shows = (text) => match.isPastedIn(drafted(text, false));
  expect(['first li\nne second line', '[Pasted ~2 lines]', 'second line'].every(shows)).toBe(true);
  expect(['first li', 'my first line\nsecond line', 'my [Pasted ~2 lines]'].some(shows)).toBe(
    false,
  );
});

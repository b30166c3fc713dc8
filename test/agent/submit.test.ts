import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { drafted, Driver, seen } from './driver';

const activities = fc.constantFrom('starting', 'idle', 'idle', 'working', 'blocked');
const readings = fc.oneof(
  fc.tuple(fc.constantFrom('empty', 'dialog', 'none'), activities).map((it) => seen(...it)),
  fc.tuple(activities, fc.constantFrom('hi', 'mine hi', 'hi\n')).map((it) => seen('draft', ...it)),
);

/** Shows the paste of "hi" one screen after another, 5 s apart. Gives the screens that got Enter. */
function submitAgainst(kind, screens) {
  const driver = new Driver(kind);
  driver.send('hi');
  const entered = [];
  for (const [index, reading] of screens.entries()) {
    const effects = driver.show(reading, index && 5000);
    if (effects.some(({ what }) => what === 'enter')) entered.push(reading);
    const finish = effects.find(({ type }) => type === 'finish');
    if (finish) return { entered, ...finish.outcome };
  }
  return { entered };
}

describe('Enter', () => {
  test('goes once, only onto our own text, and nothing is delivered without it', () => {
    const property = (screens) => {
      const { entered, state } = submitAgainst('claude', screens);
      expect(entered.length).toBeLessThanOrEqual(1);
      for (const { activity, draft } of entered) {
        expect([activity, draft.trim()]).toEqual(['idle', 'hi']);
      }
      if (state === 'delivered') expect(entered).toHaveLength(1);
    };
    fc.assert(fc.property(fc.array(readings), property), { numRuns: 2000 });
  });

  test('waits out a redraw of an agent that is starting, but not a dialog that stays', () => {
    const [text, dialog] = [drafted('hi '), seen('dialog')];
    expect(submitAgainst('gemini', [dialog, text, text]).entered).toEqual([text]);
    const stays = submitAgainst('gemini', [dialog, dialog, text, text]);
    expect(stays).toMatchObject({ entered: [], state: 'unconfirmed' });
  });

  test('is repeated for Gemini CLI only when the screen shows that it became a newline', () => {
    const [text, broken] = [drafted('hi '), drafted('hi\n')];
    const mended = submitAgainst('gemini', [text, text, broken, broken, seen('empty')]);
    expect(mended).toMatchObject({ entered: [text, broken], state: 'delivered' });
    const ignored = submitAgainst('gemini', Array(8).fill(text));
    expect(ignored).toMatchObject({ entered: [text], state: 'unconfirmed' });
    const asked = submitAgainst('gemini', [text, text, broken, seen('dialog'), seen('dialog')]);
    expect(asked).toMatchObject({ entered: [text], state: 'unconfirmed' });
  });
});

test.each([
  ['shell', 'hihi'],
  ['shell', 'hi there'],
  ['claude', 'hihi'],
])('a paste into %s that is drawn as "%s" is not submitted', (kind, text) => {
  const screens = Array(3).fill(drafted(text));
  expect(submitAgainst(kind, screens)).toMatchObject({ entered: [], state: 'unconfirmed' });
});

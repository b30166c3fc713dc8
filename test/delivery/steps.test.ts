import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decide } from '../../src/broker/delivery/gate';
import { HeldKeys } from '../../src/broker/delivery/held-keys';
import { advanceSubmit } from '../../src/broker/delivery/submit-steps';
import { claude } from '../../src/kinds/claude';
import { gemini } from '../../src/kinds/gemini';
import { shell } from '../../src/kinds/shell';
import { TextMatch } from '../../src/kinds/submit/text-match';
import { messageText } from '../../src/protocol/message-text';

const seen = (composer, activity = 'idle', draft = null, draftComplete = true) => ({
  ...{ composer, activity, draft, draftComplete },
  reason: 'as drawn',
});
const drafted = (text, complete = true) => seen('draft', 'idle', text, complete);
const activities = fc.constantFrom('starting', 'idle', 'idle', 'working', 'blocked');
const readings = fc.oneof(
  fc.tuple(fc.constantFrom('empty', 'dialog', 'none'), activities).map((it) => seen(...it)),
  fc.tuple(activities, fc.constantFrom('hi', 'mine hi', 'hi\n')).map((it) => seen('draft', ...it)),
);

/** Shows the paste of "hi" one screen after another, 5 s apart. Gives the screens that got Enter. */
function submitAgainst(kind, screens, redrawMs = 0) {
  const match = new TextMatch('hi');
  const isPastedIn = (reading) => match.isPastedIn(reading);
  const plan = { kind, raw: false, enter: '\r', isPastedIn, patienceMs: 20_000, pastedAt: 0 };
  let state = { phase: 'pasted', deadline: plan.patienceMs, enters: 0 };
  const entered = [];
  for (const [index, reading] of screens.entries()) {
    const step = advanceSubmit({ ...plan, redrawMs }, state, { kind, reading, now: index * 5000 });
    if (step.result) return { entered, ...step.result };
    if (step.write) entered.push(reading);
    state = step.state;
  }
  return { entered };
}

test('the gate opens only on an idle, empty line of the right kind, with no key on its way', () => {
  const situations = fc.record({
    kind: fc.constantFrom(claude, shell),
    lastAgent: fc.constantFrom(undefined, 'claude'),
    reading: readings,
    keys: fc.constantFrom('none', 'none', 'adding', 'erasing'),
    turn: fc.constantFrom('none', 'none', 'due', 'running', 'blocked', 'ending'),
    restorable: fc.boolean().map((it) => () => it),
  });
  const messages = fc.record({
    kind: fc.constantFrom('claude', 'shell'),
    text: fc.constant('hi'),
    aroundDraft: fc.boolean(),
  });
  const actions = new Set();
  const property = (now, message, interrupt) => {
    const { action } = decide(now, message, interrupt);
    actions.add(action);
    if (action === 'hold') return;
    const { composer, activity } = now.reading;
    expect([now.kind.name, now.keys]).toEqual([message.kind, 'none']);
    expect(now.kind.isAgent || !now.lastAgent).toBe(true);
    expect(composer).not.toBe('dialog');
    if (composer === 'draft') expect(message.aroundDraft && now.restorable()).toBe(true);
    if (action === 'interrupt') expect([interrupt, activity]).toEqual(['due', 'working']);
    else expect([composer, activity]).toEqual([action === 'deliver' ? 'empty' : 'draft', 'idle']);
  };
  const interrupts = fc.constantFrom('no', 'due', 'done');
  fc.assert(fc.property(situations, messages, interrupts, property), { numRuns: 5000 });
  expect(actions.size).toBe(4);
});

describe('Enter', () => {
  test('goes once, only onto our own text, and nothing is delivered without it', () => {
    const property = (screens) => {
      const { entered, state } = submitAgainst(claude, screens);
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
    expect(submitAgainst(gemini, [dialog, text, text], 3000).entered).toEqual([text]);
    const stays = submitAgainst(gemini, [dialog, dialog, text, text], 3000);
    expect(stays).toMatchObject({ entered: [], state: 'unconfirmed' });
  });

  test('is repeated for Gemini CLI only when the screen shows that it became a newline', () => {
    const [text, broken] = [drafted('hi '), drafted('hi\n')];
    const mended = submitAgainst(gemini, [text, text, broken, broken, seen('empty')]);
    expect(mended).toMatchObject({ entered: [text, broken], state: 'delivered' });
    const ignored = submitAgainst(gemini, Array(8).fill(text));
    expect(ignored).toMatchObject({ entered: [text], state: 'unconfirmed' });
    const asked = submitAgainst(gemini, [text, text, broken, seen('dialog')]);
    expect(asked).toMatchObject({ entered: [text], state: 'unconfirmed' });
  });
});

test('a paste is known when it is wrapped, collapsed or scrolled, but not behind other text', () => {
  const match = new TextMatch('first line\nsecond line');
  const shows = (text) => match.isPastedIn(drafted(text, false));
  expect(['first li\nne second line', '[Pasted ~2 lines]', 'second line'].every(shows)).toBe(true);
  expect(['first li', 'my first line\nsecond line', 'my [Pasted ~2 lines]'].some(shows)).toBe(
    false,
  );
});

test('held keys come out as they went in, and a line break in a paste is no Enter', () => {
  const keys = new HeldKeys();
  for (const chunk of ['é\rb', '\x1b[200~x\r', 'y\r\x1b[201~', '\x1b\r\x1b[13u', '\x1b']) {
    keys.add(Buffer.from(chunk), 0);
  }
  const batches = [];
  while (keys.next) batches.push(Buffer.concat(keys.take(false).map((it) => it.bytes)).toString());
  expect(batches).toEqual(['é', '\r', 'b\x1b[200~x\ry\r\x1b[201~\x1b\r', '\x1b[13u', '\x1b']);
});

test('no stored text holds a control character that could close a paste', () => {
  const parts = fc.constantFrom('\x1b', '[201~', '\x9b', '\r', '\x03', '\x7f', '\0', ']', 'a');
  const property = (pieces) => {
    expect(messageText(`x${pieces.join('')}`)).toMatch(/^[ -~\n]+$/);
  };
  fc.assert(fc.property(fc.array(parts), property));
});

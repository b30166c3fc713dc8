import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { key } from '../../src/terminal/input/events';
import { nextAgeChange } from '../../src/tui/chrome/status';
import { chooseTheme } from '../../src/tui/chrome/theme';
import { Overview } from '../../src/tui/overview/overview';
import { Questions, READING_MS } from '../../src/tui/overview/questions';

afterEach(() => vi.useRealTimers());

test('however the list shifts, a digit answers only a question that the person has had time to see', () => {
  vi.useFakeTimers();
  const step = fc.oneof(
    fc.tuple(fc.constantFrom('ask', 'close'), fc.nat(3)),
    fc.tuple(fc.constant('key'), fc.constantFrom('1', '1', '2', 'j', 'k')),
    fc.tuple(fc.constant('look')),
  );
  let answers = 0;
  const property = fc.property(fc.array(step, { maxLength: 25, size: 'max' }), (steps) => {
    let asked = 0;
    const asking = (index) => ({
      ...{
        id: `${index}`,
        instance: `${index}`,
        name: `${index}`,
        host: 'local',
        status: 'blocked',
        since: ++asked,
      },
      question: { id: `q${asked}`, text: `q${asked}`, choices: ['Yes', 'No'] },
    });
    const tabs = { agents: [0, 1, 2, 3].map(asking), projectOf: () => 'shop' };
    const sent = [];
    const call = async (_route, { question }) => (sent.push(question), { answered: true });
    const settings = { theme: chooseTheme('plain', {}) };
    const dialog = new Questions({
      tabs,
      settings,
      live: { brokerOf: () => ({ call }) },
      say() {},
      attempt() {},
    });

    /** The questions on the screen when the person last read it, and the one that they then pointed at. */
    let seen, pointedAt;
    const look = () => {
      const { rows } = dialog.render({ cols: 60, rows: 1000 });
      seen = rows.map((row) => row.left?.[1]?.text);
      pointedAt = seen[rows.findIndex((row) => row.chosen) + 1];
      vi.advanceTimersByTime(READING_MS);
    };
    look();
    for (const [what, arg] of steps) {
      const before = sent.length;
      if (what === 'look') look();
      else if (what === 'key') dialog.key(key(arg));
      else {
        const idle = { ...tabs.agents[arg], status: 'idle', question: null, failure: null };
        tabs.agents = tabs.agents.with(arg, what === 'ask' ? asking(arg) : idle);
        dialog.render({ cols: 60, rows: 1000 });
      }
      if (sent.length > before) {
        answers++;
        expect(seen).toContain(sent.at(-1));
        if (pointedAt) expect(sent.at(-1)).toBe(pointedAt);
      }
      if (what === 'key') pointedAt = undefined;
    }
    expect(new Set(sent).size).toBe(sent.length);
  });
  fc.assert(property, { seed: 16, numRuns: 60 });
  expect(answers).toBeGreaterThan(50);
});

test('the overview asks for CPU and memory only while it is on the screen', async () => {
  vi.useFakeTimers();
  const broker = { call: vi.fn(async () => []) };
  const tabs = { agents: [{ id: 'a', status: 'idle' }] };
  const ui = { tabs, board: {}, live: { brokerOf: () => broker }, attempt() {}, dialog: undefined };
  const overview = (ui.dialog = new Overview(ui));
  const callsAfter = async (ms) => (
    await vi.advanceTimersByTimeAsync(ms),
    broker.call.mock.calls.length
  );
  expect(await callsAfter(4500)).toBe(3);
  ui.dialog = 'one that covers it';
  expect(await callsAfter(10_000)).toBe(3);
  overview.closed();
  expect(vi.getTimerCount()).toBe(0);
});

test.each([
  [5, 55],
  [61, 59],
  [3700, 3500],
  [90_000, 82_800],
])('an age of %i s is drawn again in %i s, and no sooner', (age, wait) => {
  expect(nextAgeChange([{ since: 0 }], age * 1000)).toBe((age + wait) * 1000);
});

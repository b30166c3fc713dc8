import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { advance, ledgerAfter, MAX_IDS, MAX_TURNS } from '../../src/agent/ledger';

const report = (event, turn?, rest = {}) => ({ type: 'report', report: { event, turn, ...rest } });
const start = (turn?, rest?) => report('start', turn, rest);
const stop = (turn, answer, rest = {}) => report('stop', turn, { answer, ...rest });
const send = (prompt) => ({ type: 'submit', prompt, message: prompt });
const enter = (prompt?) => ({ type: 'submit', prompt });
const settle = { type: 'settle' };
const run = (events) => events.reduce(advance, ledgerAfter(null));
const answerOf = (ledger) => ledger.turns.at(-1)?.answer;
const codex = (turn, prompt, conversation) =>
  stop(turn, turn.toUpperCase(), { prompt, conversation, unproven: true });

test.each([
  ['a submit withdraws the answer', [stop('a', 'A'), send('b')], undefined],
  ['a retracted one does not', [stop('a', 'A'), send('b'), { type: 'retract', number: 2 }], 'A'],
  ['a hook beats the retraction', [send('a'), stop('a', 'A'), { type: 'retract', number: 1 }], 'A'],
  ['a lost start', [start('a'), stop('a', 'A'), stop('b', 'B')], 'B'],
  ['a start after its own stop', [stop('a', 'A'), start('a')], 'A'],
  ['a start closes the open turn', [start('a'), start('b'), stop('a', 'A')], undefined],
  [
    'a dropped id is remembered',
    [start('b'), report('tool', 'a'), stop('b', 'B'), stop('a', 'A')],
    'B',
  ],
  ['a repeated stop', [stop('a', 'A'), send('b'), stop('a', 'A')], undefined],
  ['a stop after the screen closed its turn', [start('a'), settle, stop('a', 'A')], 'A'],
  [
    'a turn that went on after its stop',
    [stop('a', 'A'), stop('a', 'A2', { revises: true })],
    'A2',
  ],
  ['no ids', [start(), stop(undefined, 'A'), report('tool'), start(), stop(undefined, 'B')], 'B'],
  ['a late tool with no id', [start(), stop(undefined, 'A'), report('tool')], 'A'],
  ['a late stop with no id', [start(), settle, send('b'), stop(undefined, 'A')], undefined],
  [
    'a late stop by its prompt',
    [send('a'), settle, send('b'), stop(undefined, 'A', { prompt: 'a ' })],
    undefined,
  ],
  ['a late stop of an unread draft', [enter(), settle, send('b'), codex('a', 'a', 't')], undefined],
  ['a prompt that the agent rewrote', [send('/go'), stop('a', 'A', { prompt: 'Go on' })], 'A'],
  [
    'the turn ahead of a queued prompt',
    [start('a'), enter('b'), start('a', { prompt: 'b' }), stop('a', 'A')],
    undefined,
  ],
  [
    'the queued prompt',
    [start('a'), enter('b'), start('a', { prompt: 'b' }), stop('a', 'A'), stop('b', 'B')],
    'B',
  ],
  ['a subagent', [codex('a', 'a', 't'), send('b'), codex('s', 'look', 'other')], undefined],
  ['a subagent in the first turn', [send('a'), codex('s', 'look', 'other')], undefined],
  ['a new conversation', [codex('a', 'a', 't'), enter('b'), codex('b', 'b', 'other')], 'B'],
])('%s', (_, events, answer) => {
  expect(answerOf(run(events))).toBe(answer);
});

test('a person can repeat their words to an agent without turn ids', () => {
  const turn = (answer) => [
    enter('[Pasted Text]'),
    start(undefined, { prompt: 'again' }),
    stop(undefined, answer, { prompt: 'again' }),
  ];
  expect(answerOf(run([...turn('A'), ...turn('B')]))).toBe('B');
});

test('a late stop does not undo /clear', () => {
  const ledger = run([
    start('a', { conversation: 'old' }),
    report('session', undefined, { conversation: 'new' }),
    stop('a', 'A', { conversation: 'old' }),
  ]);
  expect(ledger.conversation).toBe('new');
});

test('memory is bounded', () => {
  const ledger = run(Array.from({ length: 1000 }, (_, n) => start(String(n))));
  expect([ledger.turns.length, ledger.ids.length]).toEqual([MAX_TURNS, MAX_IDS]);
});

/** What each style of hook puts in its reports. */
const STYLES = {
  'ids, and the prompt in the start': {
    ids: true,
    prompted: ['start'],
    events: ['start', 'tool', 'stop'],
  },
  'only a stop, with id and prompt': { ids: true, prompted: ['stop'], events: ['stop'] },
  'prompts and no ids': { ids: false, prompted: ['start', 'stop'], events: ['start', 'stop'] },
  'only ids': { ids: true, prompted: [], events: ['start', 'tool', 'blocked', 'stop'] },
};

/** When each copy of a report arrives, in hundredths of a turn after it was sent. None: it is lost. */
const arrivals = fc.array(fc.oneof(fc.constant(0), fc.nat(90), fc.nat(500)), { maxLength: 3 });
const histories = fc.array(
  fc.record({
    settles: fc.boolean(),
    arrivals: fc.array(arrivals, { minLength: 4, maxLength: 4 }),
  }),
  { minLength: 1, maxLength: 8 },
);

function schedule({ ids, prompted, events }, history) {
  return history
    .flatMap(({ settles, arrivals }, n) => [
      { n, at: n * 100, event: send(`prompt ${n}`) },
      ...(settles ? [{ n, at: n * 100 + 50, event: settle }] : []),
      ...events.flatMap((name, index) =>
        arrivals[index].map((delay) => ({
          n,
          at: n * 100 + index + delay + 0.5,
          event: report(name, ids ? `id ${n}` : undefined, {
            prompt: prompted.includes(name) ? `prompt ${n}` : undefined,
            answer: name === 'stop' ? `answer ${n}` : undefined,
          }),
        })),
      ),
    ])
    .sort((a, b) => a.at - b.at);
}

/** The one case that cannot be told: a turn is first heard of after the next submit, with no prompt. */
function canBeTold(steps) {
  const heard = new Set();
  return steps.every(({ n, at, event }) => {
    if (event.type !== 'report' || heard.has(n)) return true;
    heard.add(n);
    return at < (n + 1) * 100 || event.report.prompt !== undefined;
  });
}

describe.each(Object.entries(STYLES))('%s', (_, style) => {
  test('however reports are lost, doubled, delayed or reordered, each turn gets only its own answer', () => {
    fc.assert(
      fc.property(histories, (history) => {
        const steps = schedule(style, history);
        fc.pre(canBeTold(steps));
        let ledger = ledgerAfter(null);
        let latest = 0;
        const stopped = new Set();
        for (const { n, event } of steps) {
          ledger = advance(ledger, event);
          if (event.type === 'submit') latest = n;
          if (event.report?.event === 'stop') stopped.add(n);
          const expected = (turn) => (stopped.has(turn) ? `answer ${turn}` : undefined);
          expect(ledger.turns.map((turn) => turn.answer)).toEqual(
            Array.from({ length: latest + 1 }, (_, turn) => expected(turn)),
          );
        }
      }),
      { numRuns: 500 },
    );
  });
});

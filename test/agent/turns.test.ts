import { expect, test } from 'vitest';
import { statusOf } from '../../src/agent/status';
import { summaryOf } from '../../src/agent/summary';
import { drafted, Driver, seen } from './driver';

function entered(kind, text) {
  const driver = new Driver(kind);
  driver.type(text);
  driver.show(drafted(text));
  driver.type('\r');
  return driver;
}

const report = (driver, event, rest = {}) =>
  driver.dispatch({ type: 'report', report: { event, ...rest } });

test("a shell's command and an agent's own command are no turns", () => {
  const shell = entered('shell', 'make');
  for (const reading of [seen('none', 'working'), seen('empty'), seen('empty')])
    shell.show(reading, 3000);
  const agent = entered('claude', '/clear');
  for (const reading of [seen('empty'), seen('empty')]) agent.show(reading, 3000);
  expect([...shell.announced('started'), ...agent.announced('started')]).toEqual([]);
});

test('a turn is announced once, and a late stop revises it', () => {
  const driver = entered('claude', 'fix it');
  for (const reading of [seen('empty', 'working'), seen('empty'), seen('empty')])
    driver.show(reading, 3000);
  report(driver, 'stop', { answer: 'Fixed.' });
  const turn = { turn: 1, prompt: 'fix it' };
  expect(driver.announced('started')[0]).toMatchObject(turn);
  expect(driver.announced('done')[0]).toMatchObject({ ...turn, outcome: 'quiet', answer: null });
  expect(driver.announced('revised')).toMatchObject([
    { ...turn, outcome: 'done', answer: 'Fixed.' },
  ]);
});

test('an error on the screen fails a turn, and a hook that says why is waited for', () => {
  const failed = { ...seen('empty'), failure: 'an error' };
  const [plain, hooked] = [entered('claude', 'fix it'), entered('claude', 'fix it')];
  hooked.dispatch({ type: 'hooked', kind: 'claude' });
  report(hooked, 'start');
  for (const driver of [plain, hooked]) {
    for (const reading of [seen('empty', 'working'), failed]) driver.show(reading);
  }
  report(hooked, 'failed', { reason: 'HTTP 400' });
  expect(plain.announced('failed')).toMatchObject([{ failure: 'an error' }]);
  expect(hooked.announced('failed')).toMatchObject([{ failure: 'HTTP 400' }]);
  expect(summaryOf(hooked.state, hooked.now)).toMatchObject({ needsYou: true, task: 'fix it' });
});

test('the list says starting for as long as the gate does', () => {
  const driver = new Driver('gemini', seen('none', 'starting'));
  driver.show(seen('empty'));
  driver.dispatch({
    type: 'queue',
    queue: [{ id: 'm', from: null, kind: 'gemini' }],
    escalateAfterMs: 1e6,
  });
  expect(statusOf(driver.state, driver.now)).toBe('starting');
  expect(summaryOf(driver.state, driver.now).hold.reason).toMatch(/starting/);
  expect(statusOf(driver.state, driver.now + 2000)).toBe('idle');
});

test('an agent is starting until its stream of events opens, or has had its time', () => {
  const driver = new Driver('opencode', seen('none', 'starting'));
  driver.dispatch({ type: 'connecting', kind: 'opencode' });
  driver.show(seen('empty'));
  expect(statusOf(driver.state, driver.now + 5000)).toBe('starting');
  expect(statusOf(driver.state, driver.now + 10_000)).toBe('idle');
  driver.dispatch({ type: 'connecting' });
  expect(statusOf(driver.state, driver.now + 5000)).toBe('idle');
});

test('an answer that comes before a slow agent has drawn its turn is kept', () => {
  const driver = entered('claude', 'fix it');
  report(driver, 'stop', { answer: 'Fixed.' });
  driver.show(seen('empty'), 1500);
  expect(summaryOf(driver.state, driver.now).summary).toBe('Fixed.');
});

test('a turn that ended between two brokers waits for its report, but not for ever', () => {
  const driver = entered('claude', 'fix it');
  driver.dispatch({ type: 'hooked', kind: 'claude' });
  report(driver, 'start');
  driver.show(seen('empty', 'working'));
  driver.dispatch({ type: 'restored' });
  for (const afterMs of [0, 5000]) driver.show(seen('empty'), afterMs);
  expect(driver.announced('done')).toEqual([]);
  driver.show(seen('empty'), 15_000);
  expect(driver.announced('done')).toMatchObject([{ answer: null }]);
});

import { mkdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox';
import { PREFIX, openTui, paneShows, showsPanes } from './view';

async function withAgents(names, options, notifications = 'osc9') {
  const box = new Sandbox();
  mkdirSync(box.env.AGENTS_HOME);
  writeFileSync(box.home.configFile, `notifications = "${notifications}"\n`);
  for (const name of names) await box.spawn(name, ['cat']);
  const report = async (name, ...events) => {
    for (const event of events) await box.ok('report', name, event);
  };
  return { box, report, terminal: await openTui(box, options) };
}

const notifications = (terminal) =>
  [...terminal.output.matchAll(/\x1b\]9;agents: (.*?)\x1b\\/g)].map(([, text]) => text);

test('prefix a goes to the blocked before the done, the longest waiting first, across pages', async () => {
  const { report, terminal } = await withAgents([...'abcd'], { cols: 80, rows: 12 });
  await report('b', 'start', 'stop');
  await report('d', 'start', 'blocked');
  await report('c', 'start', 'blocked');
  await terminal.waitFor('3 need you');
  for (const panes of ['c *d', '*c d', 'a *b']) {
    terminal.type(`${PREFIX}a`);
    await showsPanes(terminal, panes);
  }
  await paneShows(terminal, 'b', 'idle', 'top');
  await terminal.waitFor('2 need you');
  expect(notifications(terminal)).toEqual([
    'b is done in user',
    'd is blocked in user',
    'c is blocked in user',
  ]);
});

test('the focused pane notifies, and stays done, only while the terminal is unfocused', async () => {
  const { report, terminal } = await withAgents(['a']);
  await report('a', 'start');
  await paneShows(terminal, 'a', 'working', 'top');
  await report('a', 'stop');
  await paneShows(terminal, 'a', 'idle', 'top');
  expect(notifications(terminal)).toEqual([]);

  terminal.type('\x1b[O');
  await report('a', 'start', 'stop');
  await paneShows(terminal, 'a', 'done', 'top');
  expect(notifications(terminal)).toEqual(['a is done in user']);
  terminal.type('\x1b[I');
  await paneShows(terminal, 'a', 'idle', 'top');
});

test.each([
  ['auto', ['\x07']],
  ['osc777', ['\x1b]777;notify;agents;b is blocked in user\x1b\\']],
  ['off', null],
])('with notifications = %s the terminal gets %j', async (setting, expected) => {
  const { report, terminal } = await withAgents(['a', 'b'], {}, setting);
  await report('b', 'start', 'blocked');
  await terminal.waitFor('1 needs you');
  expect(terminal.output.match(/\x07|\x1b\](9|777);.*?\x1b\\/g)).toEqual(expected);
});

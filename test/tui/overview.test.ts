import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { Checkout } from '../support/repository';
import { Sandbox } from '../support/sandbox';
import { PREFIX, clickOn, openTui, paneShows, showsPanes, spawnAll } from './view';

const ASKER = fileURLToPath(new URL('asker.sh', import.meta.url));

/** Each agent asks the questions under its name. */
async function withAskers(box, folders, questions, config = '') {
  mkdirSync(box.env.AGENTS_HOME, { recursive: true });
  const kind = '[kinds.asker]\ncommand = "asker"\nprompt = "^ask> "\nchoices = ["numbered"]\n';
  writeFileSync(box.home.configFile, config + kind);
  return spawnAll(box, folders, (name) => ({
    kind: 'asker',
    command: ['sh', ASKER, ...(questions[name] ?? [])],
  }));
}

const answers = (box) =>
  readFileSync(join(box.env.HOME, 'answers'), 'utf8').trim().split('\n').sort();

test('twelve agents in three repositories are on the first screen, and three approvals take five keys', async () => {
  const box = new Sandbox();
  const team = {
    storefront: ['cart', 'checkout', 'coupons', 'reviews'],
    warehouse: ['picking', 'returns', 'stock', 'suppliers'],
    handbook: ['glossary', 'indexer', 'onboarding', 'translate'],
  };
  const questions = {
    checkout: ['Run ./deploy.sh staging?'],
    suppliers: ['Delete the table old_orders?'],
    translate: ['Install 14 packages?'],
  };
  for (const project of Object.keys(team)) Checkout.create(box, {}, project);
  await withAskers(box, team, questions);
  const words = [...Object.entries(team).flat(2), ...Object.values(questions).flat()];
  const showsAll = (text) => words.every((word) => text.includes(word));

  const wide = await openTui(box, { cols: 180, rows: 48 });
  // The sidebar alone has them all, whichever panes are on the page.
  await wide.waitFor(() =>
    showsAll(
      wide
        .lines()
        .slice(0, -1)
        .map((line) => line.slice(0, 48))
        .join('\n'),
    ),
  );
  const small = await openTui(box, { cols: 80, rows: 24 });
  expect(showsAll(small.text())).toBe(false);
  small.type(`${PREFIX}w`);
  await small.waitFor(showsAll);

  small.type(`${PREFIX}q121`);
  await small.waitFor(/none open[^]*✓ Yes[^]*✓ No[^]*✓ Yes/);
  const order = [...small.text().matchAll(/^│ . (\S.*\?) /gm)].map(([, question]) => question);
  expect(answers(box)).toEqual(
    order.map((question, index) => `${question} ${'121'[index]}`).sort(),
  );
  await wide.waitFor((text) => !text.includes('blocked'));
});

test('from the overview one answers, replies, reads, searches and kills, without entering a pane', async () => {
  const box = new Sandbox();
  const broker = await withAskers(box, { shop: ['api', 'deploy'] }, { deploy: ['Ship it?'] });
  const turn = { agent: { name: 'api' }, turn: 't1' };
  await broker.call('report', { ...turn, event: 'start', prompt: 'Why is the cart slow?' });
  await broker.call('report', {
    ...turn,
    event: 'stop',
    answer: 'Two causes.\nThe index is missing.',
  });
  const terminal = await openTui(box, { cols: 135, rows: 24 });
  terminal.type(`${PREFIX}w`);
  await terminal.waitFor(
    /› api .* Two causes\. .* \d+% +\d+ MB[^]*> Why is the cart slow\?[^]*The index is missing/,
  );

  terminal.type('mthanks\r');
  await box.shows('api', 'heard thanks');
  terminal.type('/INDEX');
  await terminal.waitFor(/History of all agents.* 1 turn[^]*\/ INDEX[^]*The index is missing/);
  terminal.type('es');
  await terminal.waitFor('nothing matches');
  terminal.type('\x03h');
  await terminal.waitFor(/History of api[^]*The index is missing/);
  terminal.type('\x03g');
  await terminal.waitFor(/not (in )?a git|repository/);
  terminal.type('\x03j');
  await terminal.waitFor(/› deploy[^]*Ship it\?[^]*2 +No/);
  terminal.type(clickOn(terminal, '2  No'));
  await terminal.waitFor('answered deploy: No');
  expect(answers(box)).toEqual(['Ship it? 2']);

  terminal.type('xy');
  await terminal.waitFor(/› deploy +■ exited/);
  terminal.type('x');
  await terminal.waitFor('1 agent');
  // Nobody has taken its place under the pointer.
  terminal.type('x');
  await terminal.waitFor('no agent is chosen');
});

test('a failure and a question are notified, prefix a zooms to the dialog, and a key continues', async () => {
  const box = new Sandbox();
  const long = `Run this? ${'step '.repeat(30)}end`;
  const broker = await withAskers(
    box,
    { shop: ['a', 'b', 'c', 'd'] },
    { d: ['First?', long] },
    'notifications = "osc9"\n',
  );
  const terminal = await openTui(box, { cols: 80, rows: 24 });
  await paneShows(terminal, 'd', 'blocked', 'top');
  await broker.call('keys', { agent: { name: 'd' }, literal: '1' });
  await terminal.waitFor(() =>
    terminal.output.includes('9;agents: d is blocked in shop: Run this? step'),
  );

  const turn = { agent: { name: 'b' }, turn: 't1' };
  await broker.call('send', { agent: turn.agent, id: 'm1', text: 'fix it' });
  await paneShows(terminal, 'b', 'heard fix it');
  await broker.call('report', { ...turn, event: 'start' });
  await broker.call('send', { agent: turn.agent, id: 'm2', text: 'commit it' });
  await broker.call('report', { ...turn, event: 'failed', reason: 'rate limit' });
  await paneShows(terminal, 'b', '✗ failed', 'top');
  await paneShows(terminal, 'b', 'Ctrl+] C sends 1 paused', 'bottom');
  await terminal.waitFor('2 need you');
  expect(terminal.output).toContain('9;agents: b has failed in shop: rate limit');

  terminal.type(`${PREFIX}a`);
  await showsPanes(terminal, '*d');
  terminal.type('1');
  await showsPanes(terminal, 'a b c *d');
  terminal.type(`${PREFIX}a`);
  expect((await paneShows(terminal, 'b', 'failed', 'top')).text).not.toContain('commit it');
  terminal.type(`${PREFIX}C`);
  await paneShows(terminal, 'b', 'heard commit it');
});

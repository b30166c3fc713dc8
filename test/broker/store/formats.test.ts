import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readArrangement } from '../../../src/tui/layout/arrangement';
import { clientOf } from '../../support/clients';
import { Sandbox } from '../../support/sandbox';

// The fixture stands for what users have on their disks, so it is never edited.
test('a store in format 1 opens whole, and its held message is delivered after a resume', async () => {
  const box = new Sandbox();
  cpSync(new URL('../../../fixtures/store-format-1', import.meta.url), box.home.state, {
    recursive: true,
  });
  expect(await box.run(['broker', 'start'])).toMatchObject({ code: 0, stderr: '' });
  const broker = clientOf(box);

  const agents = await broker.call('list', {});
  expect(agents).toMatchObject([
    { name: 'shell', kind: 'shell', cwd: '/tmp', status: 'gone', held: 1 },
    { name: 'café', kind: 'claude', cwd: '/', status: 'gone', held: 1 },
    { name: 'failed', status: 'exited', exitCode: 7, held: 0 },
  ]);
  expect(await box.ok('read', 'café', '--ansi')).toMatch(/31m日本語/);
  expect(await box.json('result', 'café')).toEqual({ answer: 'Forty-two.' });
  expect(await broker.call('inbox', {})).toMatchObject([
    { agent: 'shell', text: 'echo first', state: 'delivered' },
    { agent: 'shell', text: 'echo withdrawn', state: 'cancelled' },
    { agent: 'shell', text: 'echo $GREETING', state: 'held' },
    { agent: 'café', text: 'two\nlines', state: 'held' },
  ]);
  expect(await broker.call('listHosts', {})).toMatchObject([
    { name: 'box', type: 'ssh', target: 'me@box.invalid', command: '~/bin/agents' },
    { name: 'team', type: 'relay' },
  ]);
  const { layout } = await broker.call('getLayout', {});
  expect(readArrangement(layout)).toMatchObject({
    layout: 'main',
    zoomed: true,
    focus: agents[1].id,
  });

  await box.ok('resume', 'shell');
  await box.shows('shell', 'grüß dich');
});

import { expect, test } from 'vitest';
import { Sandbox } from '../../support/sandbox';
import { DevBox } from '../support/dev-box';

test('an agent on a box is spawned, typed into, read, renamed and removed from here', async () => {
  const laptop = new Sandbox();
  const box = await DevBox.addedTo(laptop);
  expect(await laptop.json('host', 'ls')).toMatchObject([
    { name: 'box', type: 'ssh', state: 'connected' },
  ]);
  const agent = await laptop.spawn('a@box');
  expect(agent).toMatchObject({ name: 'a', host: 'box', cwd: box.machine.env.HOME });
  await laptop.spawn('a');
  expect((await laptop.json('ls')).map(({ host }) => host)).toEqual(['box', 'local']);

  await laptop.ok('keys', 'a@box', 'echo $((6 * 7))', 'Enter');
  await laptop.shows('a@box', /^42$/m);
  expect(await laptop.ok('read', 'a')).not.toContain('42');

  await laptop.ok('rename', 'a@box', 'b');
  expect(await box.machine.json('ls')).toMatchObject([{ name: 'b', instance: agent.instance }]);
  await laptop.ok('kill', 'b@box');
  expect(await laptop.agent('b')).toMatchObject({ host: 'box', status: 'exited' });
  await laptop.ok('rm', 'b@box');
  expect(await box.machine.json('ls')).toEqual([]);
  await expect.poll(() => [...box.clients(), ...box.bridges()]).toEqual([]);
});

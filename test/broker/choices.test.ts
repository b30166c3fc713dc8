import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fleet } from '../../src/client/fleet';
import { Sandbox } from '../support/sandbox';

test("completes the folders and lists the programs of the broker's machine", async () => {
  const box = new Sandbox();
  const at = (name) => join(box.env.HOME, name);
  for (const name of ['src/é b', 'src/.hidden', 'bin']) mkdirSync(at(name), { recursive: true });
  for (const name of ['bin/codex', 'bin/ksh', 'src/file'])
    writeFileSync(at(name), '', { mode: 0o755 });
  symlinkSync('../bin', at('src/link'));
  await box.ok('broker', 'start');
  const { local } = await Fleet.open(box.home);

  expect(await local.call('folders', { typed: '~/src/' })).toEqual(['~/src/link/', '~/src/é b/']);
  expect(await local.call('folders', { typed: '.h', cwd: at('src') })).toEqual(['.hidden/']);
  expect(await local.call('folders', { typed: 'absent/' })).toEqual([]);
  expect(await local.call('programs', { path: at('bin'), shell: '/bin/ksh' })).toEqual([
    'codex',
    'ksh',
  ]);
});

import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { Checkout } from '../../support/repository';
import { Sandbox } from '../../support/sandbox';
import { DevBox } from '../support/dev-box';

test('a team member on a box gets a prepared worktree there, which is merged from here', async () => {
  const laptop = new Sandbox();
  const box = await DevBox.addedTo(laptop);
  const project = Checkout.create(box.machine, {
    'agents.toml': '[worktree]\ncopy = ".env"\nsetup = "cp .env prepared"\n',
  });
  project.write({ '.env': 'from the box\n' });
  writeFileSync(
    join(laptop.env.HOME, 'agents.toml'),
    `[[agent]]
     name = "far"
     host = "box"
     folder = "${basename(project.path)}"
     command = "bash --norc"
     worktree = true
     prompt = "cat prepared"`,
  );
  expect(await laptop.ok('up', '--approve-setup')).toContain('far@box on the branch agents/far');
  await laptop.shows('far@box', /^from the box$/m);
  expect(await laptop.json('up')).toMatchObject([{ host: 'box', outcome: 'running' }]);
  expect(await laptop.json('doctor')).toContainEqual(
    expect.objectContaining({ check: 'host box', result: 'ok' }),
  );

  await laptop.ok('merge', 'far@box', '--commit', 'Prepare');
  expect(project.read('prepared')).toBe('from the box\n');
  expect(await laptop.json('rm', 'far@box')).toEqual({ note: null });
  expect(project.git('branch', '--format=%(refname:short)')).toBe('main');
  expect(await laptop.json('host', 'rm', 'box')).toEqual({});
});

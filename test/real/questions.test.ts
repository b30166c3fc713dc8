import { expect, test } from 'vitest';
import { Checkout } from '../support/repository';
import { PREFIX } from '../tui/view';
import { RealSandbox } from './support/real-sandbox';

const TEAM = [
  { name: 'api', kind: 'claude', project: 'shop' },
  { name: 'web', kind: 'codex', project: 'shop' },
  { name: 'guide', kind: 'opencode', project: 'handbook' },
] as const;

test('the approvals of three real agents in two projects are read whole and answered in five keys', async () => {
  const box = await RealSandbox.create();
  const repos = {
    shop: Checkout.create(box, undefined, 'shop'),
    handbook: Checkout.create(box, undefined, 'handbook'),
  };
  for (const { name, kind, project } of TEAM) {
    box.model.when(
      `a note from ${name}`,
      { shell: `echo hello > ${name}.txt` },
      { text: `${name} has written it.` },
    );
    await box.spawnReal(name, kind, { cwd: repos[project].path });
  }
  const terminal = box.terminal([], { cols: 180, rows: 48 });
  await terminal.waitFor('page ');
  for (const { name } of TEAM) {
    await box.ok('send', name, `add a note from ${name}`, '--queue');
    await expect
      .poll(async () => (await box.agent(name)).question?.choices.length)
      .toBeGreaterThan(1);
  }
  await terminal.waitFor('3 need you');

  terminal.type(`${PREFIX}q`);
  await terminal.waitFor(
    /3 open[^]*echo hello > api\.txt[^]*echo hello > web\.txt[^]*echo hello > guide\.txt/,
  );
  terminal.type('111');
  await terminal.waitFor('none open');
  terminal.type(`${PREFIX}w`);
  for (const { name, project } of TEAM) {
    await terminal.waitFor(`${name} has written it.`);
    expect(repos[project].read(`${name}.txt`)).toBe('hello\n');
  }
});

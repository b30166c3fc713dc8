import { tmpdir } from 'node:os';
import { realpathSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import {
  foregroundGroup,
  groupFromPs,
  terminalFlags,
  workingFolder,
} from '../../src/broker/reading/terminal-probe';
import { BASH } from '../support/sandbox';
import { TestTerminal } from '../support/terminal';

test("finds a terminal's foreground process, its folder and the flags, also through ps", async () => {
  const cwd = realpathSync(tmpdir());
  const terminal = new TestTerminal(BASH, {
    cwd,
    env: { PATH: process.env.PATH, PS1: '$ ', HISTFILE: '' },
  });
  onTestFinished(() => terminal.close());
  const { pid, ptsName } = terminal.pty;
  await terminal.waitFor('$');
  expect(await terminalFlags(ptsName)).toEqual({ canonical: false, echo: false });

  terminal.type('sleep 600\r');
  await expect
    .poll(() => foregroundGroup(pid, ptsName))
    .toMatchObject([{ argv: ['sleep', '600'] }]);
  const group = await foregroundGroup(pid, ptsName);
  expect(await groupFromPs(ptsName)).toEqual(group);
  expect(await workingFolder(group[0].pid)).toBe(cwd);
  expect(await terminalFlags(ptsName)).toEqual({ canonical: true, echo: true });
});

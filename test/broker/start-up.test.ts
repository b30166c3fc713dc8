import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BASH, Sandbox } from '../support/sandbox';

test("an agent's start-up is no turn, and the work on its first prompt is", async () => {
  const box = new Sandbox();
  mkdirSync(box.home.state, { recursive: true });
  writeFileSync(box.home.configFile, `[kinds.bot]\ncommand = "bot"\nprompt = '^bot> '\n`);
  const go = join(box.env.HOME, 'go');
  const script = `while :; do
    echo busy; until [ -e go ]; do sleep 0.05; done; rm go
    printf 'bot> '; read line
  done`;
  writeFileSync(join(box.env.HOME, 'bot'), `#!/bin/sh\n${script}`, { mode: 0o755 });
  await box.spawn('a', BASH);
  const statusAfterWork = async () => {
    await expect.poll(() => box.agent('a')).toMatchObject({ kind: 'bot', status: 'working' });
    writeFileSync(go, '');
    await box.ok('wait', 'a');
    return (await box.agent('a')).status;
  };

  await box.ok('send', 'a', './bot');
  expect(await statusAfterWork()).toBe('idle');
  await box.ok('send', 'a', 'hello');
  expect(await statusAfterWork()).toBe('done');
});

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readOwner } from '../../src/config/owner';
import { killBroker } from '../support/processes';
import { filesOf } from '../support/resources';
import { answerTo, RealSandbox } from './support/real-sandbox';

test.each(['claude', 'codex', 'opencode'] as const)(
  '%s: a turn spans a kill and a restart, another ends while no broker runs, and a draft holds',
  async (kind) => {
    const box = await RealSandbox.create();
    const { pid, instance } = await box.spawnReal('a', kind);
    const ask = async (prompt, meanwhile) => {
      const held = box.model.hold(prompt);
      const sent = box.run(['send', 'a', prompt, '--wait', '--timeout', '120']);
      await held.reached;
      await box.reaches('a', { status: 'working', held: 0 });
      await meanwhile(held.release);
      expect(await sent).toMatchObject({ code: 0, stdout: `${answerTo(prompt)}\n` });
    };

    await ask('the first', async (release) => {
      await killBroker(box);
      await box.ok('broker', 'restart');
      await box.reaches('a', { status: 'working', pid, instance });
      release();
    });
    await ask('the second', async (release) => {
      const { broker } = readOwner(box.home);
      process.kill(broker.pid, 'SIGSTOP');
      release();
      // OpenCode leaves no trace of a turn's end. The others' hooks leave a file.
      const spooled = () =>
        filesOf(box)
          .filter((file) => /\/event-/.test(file))
          .map((file) => readFileSync(file, 'utf8'))
          .join();
      if (kind !== 'opencode') await expect.poll(spooled).toContain(answerTo('the second'));
      process.kill(broker.pid, 'SIGKILL');
    });

    await box.ok('keys', 'a', '--literal', 'half typed');
    await box.reaches('a', { composer: 'draft' });
    await killBroker(box);
    expect(await box.run(['send', 'a', 'the third'])).toMatchObject({ code: 3 });
    await box.ok('keys', 'a', 'C-u');
    await expect
      .poll(() => box.model.prompts().map((prompt) => prompt.trim()))
      .toEqual(['the first', 'the second', 'the third']);
  },
);

test('Claude Code carries on after Ctrl+Z', async () => {
  const box = await RealSandbox.create();
  await box.spawnReal('a', 'claude');
  // It says so on the normal screen, which it leaves again as soon as it is woken.
  const recording = box.terminal(['record', 'a']);
  await expect.poll(() => recording.output).toContain('Claude');
  await box.ok('keys', 'a', 'C-z');
  await expect.poll(() => recording.output).toContain('suspended');
  expect(await box.ok('send', 'a', 'still there', '--wait', '--timeout', '60')).toBe(
    `${answerTo('still there')}\n`,
  );
});

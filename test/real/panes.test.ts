import { expect, test } from 'vitest';
import { answerTo, RealSandbox } from './support/real-sandbox';

const PREFIX = '\x1d';

test('Claude Code and Codex side by side: prompt, switch, zoom, resize, detach, reattach', async () => {
  const box = await RealSandbox.create();
  await box.spawnReal('left', 'claude');
  await box.spawnReal('right', 'codex');
  let terminal = box.terminal(['tui'], { cols: 160, rows: 40 });
  const ask = async (prompt) => {
    terminal.type(prompt);
    await terminal.waitFor(prompt);
    // Codex takes an Enter right after a burst of letters as pasted, unless another key ends the burst.
    terminal.type('\x1b[F\r');
    await terminal.waitFor(answerTo(prompt));
  };
  const shown = (...prompts) =>
    terminal.waitFor((text) => prompts.every((prompt) => text.includes(answerTo(prompt))));
  /** The longest row, which for both agents is a rule or a band as wide as their terminal. */
  const widthOf = async (name) =>
    Math.max(...(await box.ok('read', name)).split('\n').map((row) => row.length));

  await terminal.waitFor(/left.*right/);
  await ask('first for claude');
  terminal.type(`${PREFIX}2`);
  await ask('first for codex');
  await shown('first for claude', 'first for codex');

  terminal.type(`${PREFIX}1${PREFIX}z`);
  await terminal.waitFor((text) => !text.includes(answerTo('first for codex')));
  await expect.poll(() => widthOf('left')).toBeGreaterThan(150);
  await ask('zoomed for claude');
  terminal.type(`${PREFIX}z`);

  terminal.resize(130, 44);
  await expect.poll(() => widthOf('left')).toBeLessThan(66);
  await shown('zoomed for claude', 'first for codex');

  terminal.type(`${PREFIX}d`);
  expect(await terminal.exited).toBe(0);
  terminal = box.terminal(['tui'], { cols: 130, rows: 44 });
  await shown('first for claude', 'zoomed for claude', 'first for codex');
  terminal.type(`${PREFIX}2`);
  await ask('again for codex');

  expect(box.model.prompts('claude')).toEqual(['first for claude', 'zoomed for claude']);
  expect(box.model.prompts('codex')).toEqual(['first for codex', 'again for codex']);
  await expect
    .poll(() => box.run(['result', 'right']))
    .toMatchObject({
      stdout: `${answerTo('again for codex')}\n`,
    });
});

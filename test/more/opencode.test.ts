import { expect, test } from 'vitest';
import { TOKENS } from '../real/support/model/api';
import { answerTo, RealSandbox } from '../real/support/real-sandbox';
import { prepare } from './programs';

test('OpenCode 2 answers a prompt on its command line, takes --model, and reports its usage', async () => {
  const box = await RealSandbox.create();
  const { command } = prepare(box, 'opencode');
  const args = ['--model', 'mock/demo', '--prompt', 'at once'];
  await box.spawn('a', [...command, ...args], ['--cwd', box.project]);
  await box.reaches('a', { summary: answerTo('at once') });
  expect(await box.ok('send', 'a', 'and again', '--wait')).toBe(`${answerTo('and again')}\n`);
  // Its totals include the request for a title.
  const usage = { inputTokens: 3 * TOKENS.input, outputTokens: 3 * TOKENS.output };
  await box.reaches('a', { usage });
});

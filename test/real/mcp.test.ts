import { expect, test } from 'vitest';
import { answerTo, RealSandbox } from './support/real-sandbox';

test('Claude Code starts Codex, asks it two questions and receives the answers', async () => {
  const box = await RealSandbox.create();
  box.prepare('codex');
  await box.spawnReal('lead', 'claude', { flags: ['--mcp'] });
  expect(await box.listThroughMcp('lead')).toContain('"self":true');
  box.model.when(
    'consult a helper',
    { tool: 'spawn_agent', input: { name: 'helper', kind: 'codex', prompt: 'which bird' } },
    ({ results }) => ({
      tool: 'wait_for_agent',
      input: { agent: 'helper', message: JSON.parse(results[0]).message },
    }),
    { tool: 'send_to_agent', input: { agent: 'helper', text: 'which fish', wait: true } },
    ({ results }) => ({
      text: `${JSON.parse(results[1]).answer} ${JSON.parse(results[2]).answer}`,
    }),
  );
  const asked = ['[from lead] which bird', '[from lead] which fish'];
  expect(await box.answerApproving('lead', 'consult a helper')).toBe(asked.map(answerTo).join(' '));
  expect(box.model.prompts('codex').map((prompt) => prompt.trim())).toEqual(asked);
});

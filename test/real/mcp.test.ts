import { expect, test } from 'vitest';
import { answerTo, RealSandbox } from './support/real-sandbox';

const READY = { status: expect.stringMatching(/idle|done/), composer: 'empty' };

/** Sends a prompt, approves the tools that the agent asks about, and gives its answer. */
async function direct(box, name, prompt) {
  let { stdout } = await box.run(['send', name, prompt, '--wait', '--timeout', '90', '--json']);
  while (JSON.parse(stdout).outcome === 'blocked') {
    await box.ok('keys', name, 'Enter');
    ({ stdout } = await box.run(['wait', name, '--timeout', '90', '--json']));
  }
  expect(JSON.parse(stdout), await box.ok('read', name)).toMatchObject({ outcome: 'done' });
  return JSON.parse(stdout).answer;
}

const repeatResult = ({ results }) => ({ text: results.at(-1) });

test('Claude Code starts Codex, asks it two questions and receives the answers', async () => {
  const box = await RealSandbox.create();
  box.prepare('codex');
  await box.spawnReal('lead', 'claude', { flags: ['--mcp'] });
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
  expect(await direct(box, 'lead', 'consult a helper')).toBe(asked.map(answerTo).join(' '));
  expect(box.model.prompts('codex').map((prompt) => prompt.trim())).toEqual(asked);
});

test.each(['codex', 'gemini', 'opencode'])(
  '%s has the tools, also after a resume',
  async (kind) => {
    const box = await RealSandbox.create();
    await box.spawnReal('lead', kind, { flags: ['--mcp'] });
    box.model.when('who is here', { tool: 'list_agents', input: {} }, repeatResult);
    expect(await direct(box, 'lead', 'who is here')).toMatch(/"agent":"lead".*"self":true/);
    await box.ok('kill', 'lead');
    await box.ok('resume', 'lead');
    await box.reaches('lead', READY);
    expect(await direct(box, 'lead', 'who is here now')).toMatch(/"agent":"lead".*"self":true/);
  },
);

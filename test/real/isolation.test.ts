import { execFileSync } from 'node:child_process';
import { networkInterfaces } from 'node:os';
import { expect, test } from 'vitest';
import { dependencies } from './package.json';
import { RealSandbox } from './support/real-sandbox';

test('the tests see only loopback, and none of the caller’s variables', () => {
  expect(Object.keys(networkInterfaces())).toEqual(['lo']);
  expect(process.env.HOME).toBeUndefined();
});

test.each([
  ['claude', '@anthropic-ai/claude-code'],
  ['codex', '@openai/codex'],
  ['gemini', '@google/gemini-cli'],
  ['opencode', 'opencode-linux-x64'],
])('%s on the sandbox’s PATH is the pinned release', async (program, name) => {
  const { env } = await RealSandbox.create();
  expect(execFileSync(program, ['--version'], { env }).toString()).toContain(dependencies[name]);
});

import { expect, test } from 'vitest';
import { kindNamed, kindOfCommand, recognise } from '../../src/kinds';

const AIDER = { aider: { command: ['aider'], prompt: '> ' } };

test.each([
  ['claude --model opus', 'claude'],
  ['/home/u/.local/share/claude/versions/2.1.358 --resume x', 'claude'],
  ['node /usr/lib/node_modules/@anthropic-ai/claude-code/cli.js', 'claude'],
  ['/usr/lib/node_modules/@anthropic-ai/claude-code/bin/claude.exe', 'claude'],
  ['env -u CI X=1 claude', 'claude'],
  ['npx -y @anthropic-ai/claude-code@latest', 'claude'],
  ['/bin/sh /home/u/.local/share/pnpm/codex', 'codex'],
  ['node /usr/bin/codex.js', 'codex'],
  ['/opt/codex-aarch64-apple-darwin', 'codex'],
  ['node --max-old-space-size=8192 /usr/bin/gemini -m flash', 'gemini'],
  ['node /lib/node_modules/@google/gemini-cli/dist/index.js', 'gemini'],
  ['/lib/node_modules/opencode-ai/bin/.opencode', 'opencode'],
  ['node /lib/node_modules/@qwen-code/qwen-code/cli.js', 'qwen'],
  ['node /lib/node_modules/@earendil-works/pi-coding-agent/dist/cli.js', 'pi'],
  ['npx @github/copilot', 'copilot'],
  ['/lib/node_modules/@kilocode/cli-linux-x64/bin/kilo', 'kilo'],
  ['pip install x', 'unknown'],
  ['-bash', 'shell'],
  ['bash -c claude', 'shell'],
  ['/bin/zsh -l', 'shell'],
  ['python3.12 -q', 'shell'],
  ['python3 -i tool.py', 'shell'],
  ['node', 'shell'],
  ['python3 -m aider', 'aider'],
  ['/venv/bin/python /venv/bin/aider', 'aider'],
  ['python3 tool.py', 'unknown'],
  ['node -e 0', 'unknown'],
  ['node /home/u/claude/server.js', 'unknown'],
  ['vim claude', 'unknown'],
  ['ssh box claude', 'unknown'],
])('%s is %s', (command, kind) => {
  expect(kindOfCommand(command.split(' '), AIDER).name).toBe(kind);
});

test("a program's own arguments come without those of its launchers", () => {
  const argv = ['env', 'X=1', 'node', '/bin/gemini', '--resume', 'latest'];
  expect(recognise(argv, {})).toMatchObject({ program: 'gemini', args: ['--resume', 'latest'] });
});

test('a kind that does not exist is bad usage, and the hint lists those that do', () => {
  expect(() => kindNamed('constructor', AIDER)).toThrow(
    expect.objectContaining({ code: 'usage', hint: expect.stringContaining('aider, claude') }),
  );
});

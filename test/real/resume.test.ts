import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { crashBroker, killBroker } from '../support/processes';
import { TOKENS } from './support/model/api';
import { answerTo, KINDS, RealSandbox } from './support/real-sandbox';

const READY = { status: expect.stringMatching(/idle|done/), composer: 'empty' };

async function create({ hooks }) {
  const box = await RealSandbox.create();
  mkdirSync(box.home.state);
  writeFileSync(box.home.configFile, `hooks = ${hooks}\n`);
  return box;
}

async function turn(box, name, prompt) {
  await box.reaches(name, READY);
  expect([0, 3]).toContain((await box.run(['send', name, prompt])).code);
  return answered(box, name, prompt);
}

/** Waits for the answer to be drawn, and gives the request that it answered. */
async function answered(box, name, prompt) {
  await box.shows(name, answerTo(prompt));
  await box.reaches(name, READY);
  return JSON.stringify(
    box.model.requests.findLast((request) => request.prompt?.trim() === prompt).body,
  );
}

/** Whether the agent's own history has the text, which it writes a moment after showing it. */
function isSaved(box, text) {
  return readdirSync(box.env.HOME, { recursive: true, withFileTypes: true })
    .filter(
      (entry) =>
        entry.isFile() &&
        /\.jsonl?$|\.db(-wal)?$/.test(entry.name) &&
        !entry.parentPath.includes('node_modules'),
    )
    .some((entry) => readFileSync(join(entry.parentPath, entry.name)).includes(text));
}

async function crash(box, name, lastPrompt) {
  if (lastPrompt)
    await expect.poll(() => isSaved(box, answerTo(lastPrompt)), { interval: 500 }).toBe(true);
  await crashBroker(box);
  await box.reaches(name, { status: 'gone' });
}

async function crashAndResume(box, name, lastPrompt) {
  await crash(box, name, lastPrompt);
  await box.ok('resume', '--all');
}

/** The question is held while the agent is gone, so that it goes at the first moment allowed. */
async function remembersThroughCrash(box, notice) {
  await turn(box, 'a', 'remember the heron');
  await crash(box, 'a', 'remember the heron');
  expect((await box.run(['send', 'a', 'which bird'])).code).toBe(3);
  await box.ok('resume', '--all');
  expect(await answered(box, 'a', 'which bird')).toContain(answerTo('remember the heron'));
  expect((await box.agent('a')).notice).toMatch(notice);
  const prompts = box.model.prompts().map((prompt) => prompt.trim());
  expect(prompts).toEqual(['remember the heron', 'which bird']);
}

describe.each(KINDS)('%s', (kind) => {
  test('with hooks, comes back in its conversation and with its MCP server', async () => {
    const box = await create({ hooks: true });
    await box.spawnReal('a', kind, { flags: ['--mcp'] });
    await remembersThroughCrash(box, /^resumed conversation/);

    expect(await box.listThroughMcp('a')).toMatch(/"agent":"a".*"self":true/);
  });

  test('without hooks, continues the latest, and starts anew for an id that does not exist', async () => {
    const box = await create({ hooks: false });
    await box.spawnReal('a', kind);
    await remembersThroughCrash(box, /latest conversation/);

    const id = kind === 'opencode' ? `ses_${'a'.repeat(26)}` : randomUUID();
    await box.ok('report', 'a', 'stop', '--session', id);
    await crashAndResume(box, 'a');
    await box.reaches('a', { notice: expect.stringMatching(/nothing to continue/) });
  });
});

test('Claude Code starts anew when its folder has no conversation', async () => {
  const box = await create({ hooks: false });
  await box.spawnReal('a', 'claude');
  await crashAndResume(box, 'a');
  await box.reaches('a', { ...READY, notice: expect.stringMatching(/nothing to continue/) });
});

test('after /clear, Claude Code resumes the newest conversation, with its flags and without its prompt', async () => {
  const box = await create({ hooks: true });
  await box.spawnReal('a', 'claude', {
    args: ['--append-system-prompt', 'FLAG-KEPT'],
    prompt: 'remember the heron',
  });
  await box.shows('a', answerTo('remember the heron'));
  await box.reaches('a', READY);
  await box.run(['send', 'a', '--raw', '/clear']);
  await expect.poll(() => box.ok('read', 'a')).not.toContain('heron');
  await turn(box, 'a', 'remember the otter');
  await crashAndResume(box, 'a', 'remember the otter');
  const request = await turn(box, 'a', 'which animal');
  expect(request).toContain('remember the otter');
  expect(request).toContain('FLAG-KEPT');
  expect(request).not.toContain('heron');
});

test.each([
  ['claude', 'bash', ['heron', 'otter']],
  ['codex', 'fish', ['heron']],
  ['gemini', 'zsh', ['heron']],
  ['opencode', 'bash', ['heron']],
])(
  '%s, typed into %s, answers across a restart of the broker, and comes back there',
  async (kind, shell, names) => {
    const box = await create({ hooks: true });
    const { command, cwd } = box.prepare(kind);
    mkdirSync(join(box.env.HOME, '.local/share/fish/generated_completions'), { recursive: true });
    box.env.SHELL = `/usr/bin/${shell}`;
    for (const name of names) {
      await box.spawn(name, [shell], ['--cwd', cwd]);
      await box.ok('send', name, command.join(' '));
      await box.reaches(name, { kind, ...READY, noHooks: null });
      const prompt = `remember the ${name}`;
      const held = box.model.hold(prompt);
      await box.ok('send', name, prompt, '--queue');
      await held.reached;
      await killBroker(box);
      held.release();
      await box.reaches(name, {
        summary: answerTo(prompt),
        usage: { outputTokens: TOKENS.output },
      });
      await expect.poll(() => isSaved(box, answerTo(prompt)), { interval: 500 }).toBe(true);
    }
    await crashAndResume(box, names[0]);
    for (const name of names) {
      await box.reaches(name, { kind, ...READY });
      const prompt = `which animal, ${name[0]}`;
      const request = await turn(box, name, prompt);
      expect(names.filter((it) => request.includes(`remember the ${it}`))).toEqual([name]);
      await box.reaches(name, {
        summary: answerTo(prompt),
        usage: { outputTokens: 2 * TOKENS.output },
      });
    }
  },
);

test('Claude Code comes back in its own account and its own worktree', async () => {
  const box = await create({ hooks: true });
  const { command, cwd } = box.prepare('claude', { args: ['-w', 'fix'] });
  const git = (...args) => execFileSync('git', args, { cwd, env: box.env, encoding: 'utf8' });
  git('-c', 'user.name=t', '-c', 'user.email=t@example.com', 'commit', '--allow-empty', '-m', 'x');
  const CLAUDE_CONFIG_DIR = join(box.env.HOME, 'work-account');
  renameSync(join(box.env.HOME, '.claude'), CLAUDE_CONFIG_DIR);
  renameSync(join(box.env.HOME, '.claude.json'), join(CLAUDE_CONFIG_DIR, '.claude.json'));
  await box.run(['spawn', 'a', '--', ...command], { cwd, env: { CLAUDE_CONFIG_DIR } });
  await remembersThroughCrash(box, /^resumed conversation/);
  const { pid, cwd: folder } = await box.agent('a');
  expect([folder, readlinkSync(`/proc/${pid}/cwd`)]).toEqual(
    Array(2).fill(join(cwd, '.claude/worktrees/fix')),
  );
  expect(git('worktree', 'list').trim().split('\n')).toHaveLength(2);
});

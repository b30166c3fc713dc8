import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TOKENS } from './support/model/api';
import { answerTo, KINDS, RealSandbox } from './support/real-sandbox';

const OWN_STATUS_LINE = `grep -o '"display_name":"[^"]*"' | sed 's/.*:/my line for /'`;
/** Too long for the pane, and of two lines. */
const LONG_COMMAND = `touch approved # ${'and so on '.repeat(250)}\necho the end`;

/** The user's own way of hearing that a turn has ended, which leaves the words `heard` in `log`. */
function ownHooks(kind, log) {
  const hooks = (event, word) => ({
    hooks: { [event]: [{ hooks: [{ type: 'command', command: `echo ${word} >> ${log}` }] }] },
  });
  return {
    claude: {
      settings: {
        ...hooks('Stop', 'settings'),
        statusLine: { type: 'command', command: OWN_STATUS_LINE },
      },
      env: { CLAUDE_CODE_MAX_RETRIES: '1' },
      args: ['--settings', JSON.stringify(hooks('Stop', 'flag'))],
      heard: { settings: 12, flag: 12 },
    },
    codex: {
      settings: { notify: ['sh', '-c', `printf '%s\\n' "$0" >> ${log}`] },
      heard: { [answerTo('question 9')]: 1 },
    },
    gemini: {
      settings: {
        ...hooks('AfterAgent', 'settings'),
        general: { maxAttempts: 2, enableAutoUpdate: false, enableAutoUpdateNotification: false },
      },
      heard: { settings: 12 },
    },
    opencode: { heard: {} },
  }[kind];
}

async function answersEachPrompt(box) {
  const ask = async (prompt) => {
    const { stdout, stderr } = await box.run(['send', 'a', prompt, '--wait']);
    expect(stdout, stderr).toBe(`${answerTo(prompt)}\n`);
  };

  const prompts = Array.from({ length: 10 }, (_, i) => `question ${i}`);
  for (const prompt of prompts) await ask(prompt);
  expect(box.model.prompts().map((prompt) => prompt.trim())).toEqual(prompts);
  await Promise.all([ask('one of two at once'), ask('two of two\nat once')]);
}

async function countsUsage(box, kind) {
  const responses = box.model.requests.length;
  const aboveZero = expect.toSatisfy((it) => it > 0);
  const reported = {
    claude: { contextPercent: aboveZero, costUsd: aboveZero },
    codex: { contextPercent: 3, costUsd: null },
    gemini: { contextPercent: null, costUsd: null },
    opencode: { contextPercent: null, costUsd: 0 },
  }[kind];
  const tokens = { inputTokens: responses * TOKENS.input, outputTokens: responses * TOKENS.output };
  await box.reaches('a', { usage: { ...tokens, ...reported } });
  if (kind === 'claude') await box.shows('a', /my line for "\w+/);
}

async function followsEachEnding(box, kind) {
  const outcome = async (...args) => {
    const { code, stdout } = await box.run([...args, '--timeout', '90', '--json']);
    return { code, ...JSON.parse(stdout) };
  };
  const status = async () => (await box.agent('a')).status;
  const blocks = async (prompt) => {
    const sent = await outcome('send', 'a', prompt, '--wait');
    expect(sent).toMatchObject({ code: 3, outcome: 'blocked', answer: null });
    expect(await box.agent('a')).toMatchObject({ status: 'blocked', composer: 'dialog' });
  };
  const endsUnanswered = async () => {
    expect(await outcome('wait', 'a')).toMatchObject({ code: 0, outcome: 'done', answer: null });
    await box.reaches('a', { status: 'done' });
    expect(await box.run(['result', 'a'])).toMatchObject({ code: 3, stdout: '' });
    expect(await status()).toBe('idle');
  };
  const answers = async (prompt) => {
    const sent = await outcome('send', 'a', prompt, '--wait');
    expect(sent).toMatchObject({ code: 0, outcome: 'done', answer: answerTo(prompt) });
  };

  box.model.when('approve', { shell: LONG_COMMAND }, { text: 'Touched.' });
  await blocks('approve this');
  await box.reaches('a', { question: { text: expect.stringContaining(LONG_COMMAND) } });
  const { question } = await box.agent('a');
  expect(question.choices[0]).toMatch(/^(Yes|Allow once)/);
  await box.ok('answer', 'a', '1', '--question', question.id);
  expect(await outcome('wait', 'a')).toMatchObject({ outcome: 'done', answer: 'Touched.' });
  await box.reaches('a', { status: 'done' });
  expect(existsSync(join(box.project, 'approved'))).toBe(true);

  box.model.when('deny', { shell: 'touch denied' });
  await blocks('deny this');
  expect(await box.run(['answer', 'a', '1', '--question', question.id])).toMatchObject({ code: 3 });
  const { choices, text } = (await box.agent('a')).question;
  expect(text).toContain('touch denied');
  expect(choices.at(-1)).toMatch(/^(No|Reject)/);
  await box.ok('answer', 'a', String(choices.length));
  await endsUnanswered();
  expect(existsSync(join(box.project, 'denied'))).toBe(false);
  await answers('after the denial');

  const held = box.model.hold('interrupt this');
  await box.ok('send', 'a', 'interrupt this');
  await held.reached;
  await box.shows('a', /esc.*(interrupt|cancel)/i);
  expect(await status()).toBe('working');
  await box.ok('keys', 'a', 'Escape');
  if (kind === 'opencode') {
    await box.shows('a', /again/);
    await box.ok('keys', 'a', 'Escape');
  }
  await endsUnanswered();
  held.release();
  // An agent may put an interrupted prompt back as a draft.
  if ((await box.agent('a')).composer === 'draft') await box.ok('keys', 'a', 'C-e', 'C-u');
  await answers('after the interruption');

  for (const [error, reason] of [
    [400, /400/],
    [429, /429|rate limit/],
  ]) {
    const [prompt, followUp] = [`fail with ${error}`, `follow up on ${error}`];
    const held = box.model.hold(prompt);
    box.model.when(prompt, { error });
    const failing = outcome('send', 'a', prompt, '--wait');
    await held.reached;
    await box.ok('send', 'a', followUp, '--queue');
    held.release();
    expect(await failing).toMatchObject({ code: 1, outcome: 'failed', answer: null });
    await box.reaches('a', { failure: expect.stringMatching(reason), paused: 1, needsYou: true });
    if (kind === 'gemini' && error === 429) {
      // It never gives up by itself.
      await box.ok('keys', 'a', 'Escape');
      await box.shows('a', /cancelled/);
      if ((await box.agent('a')).composer === 'draft') await box.ok('keys', 'a', 'C-e', 'C-u');
    }
    await answers(`try again after ${error}`);
    expect(box.model.prompts().join()).not.toContain(followUp);
    await box.ok('continue', 'a');
    expect(await outcome('wait', 'a')).toMatchObject({
      outcome: 'done',
      answer: answerTo(followUp),
    });
  }
}

test.each(KINDS)(
  "%s: ten answers in a row beside the user's own hooks, their usage, then each way for a turn to end",
  async (kind) => {
    const box = await RealSandbox.create();
    const log = join(box.dir, 'own.log');
    writeFileSync(log, '');
    const { heard, ...options } = ownHooks(kind, log);
    await box.spawnReal('a', kind, options);
    await answersEachPrompt(box);
    const count = (word) => readFileSync(log, 'utf8').split(word).length - 1;
    for (const [word, times] of Object.entries(heard)) {
      await expect.poll(() => count(word)).toBe(times);
    }
    await countsUsage(box, kind);
    await followsEachEnding(box, kind);
  },
);

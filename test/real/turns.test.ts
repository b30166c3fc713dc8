import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { answerTo, KINDS, RealSandbox } from './support/real-sandbox';

/** The user's own way of hearing that a turn has ended, which leaves the words `heard` in `log`. */
function ownHooks(kind, log) {
  const hooks = (event, word) => ({
    hooks: { [event]: [{ hooks: [{ type: 'command', command: `echo ${word} >> ${log}` }] }] },
  });
  return {
    claude: {
      settings: hooks('Stop', 'settings'),
      args: ['--settings', JSON.stringify(hooks('Stop', 'flag'))],
      heard: { settings: 12, flag: 12 },
    },
    codex: {
      settings: { notify: ['sh', '-c', `printf '%s\\n' "$0" >> ${log}`] },
      heard: { [answerTo('question 9')]: 1 },
    },
    gemini: { settings: hooks('AfterAgent', 'settings'), heard: { settings: 12 } },
    opencode: { heard: {} },
  }[kind];
}

async function answersEachPrompt(box) {
  const ask = async (prompt) =>
    expect(await box.ok('send', 'a', prompt, '--wait')).toBe(`${answerTo(prompt)}\n`);

  const prompts = Array.from({ length: 10 }, (_, i) => `question ${i}`);
  for (const prompt of prompts) await ask(prompt);
  expect(box.model.prompts().map((prompt) => prompt.trim())).toEqual(prompts);
  await Promise.all([ask('one of two at once'), ask('two of two\nat once')]);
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

  box.model.when('approve', { shell: 'touch approved' }, { text: 'Touched.' });
  await blocks('approve this');
  await box.ok('keys', 'a', 'Enter');
  expect(await outcome('wait', 'a')).toMatchObject({ outcome: 'done', answer: 'Touched.' });
  await box.reaches('a', { status: 'done' });
  expect(existsSync(join(box.project, 'approved'))).toBe(true);

  box.model.when('deny', { shell: 'touch denied' });
  await blocks('deny this');
  await box.ok('keys', 'a', 'Escape');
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

  box.model.when('fail this', { error: 400 });
  await box.ok('send', 'a', 'fail this');
  await endsUnanswered();
  await answers('after the error');
}

test.each(KINDS)(
  "%s: ten answers in a row beside the user's own hooks, then each way for a turn to end",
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
    await followsEachEnding(box, kind);
  },
);

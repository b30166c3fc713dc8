// Compares what the mock model received with what was sent and typed, for each real agent.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { Desk } from '../support/desk';
import { KINDS, RealSandbox } from './support/real-sandbox';

/** Each agent's own way to open a picker, and where it would store a choice. */
const PICKER = { claude: '/model', codex: '/model', gemini: '/model', opencode: '/models' };
const SETTINGS = {
  claude: '.claude/settings.json',
  codex: '.codex/config.toml',
  gemini: '.gemini/settings.json',
  opencode: '.config/opencode/opencode.json',
};
/** Keys that open something with an empty-looking input line. */
const LOOK_ALIKES = {
  claude: ['C-r'],
  codex: ['C-r', 'Left'],
  gemini: ['C-r'],
  opencode: ['C-p'],
};
/** The keys that trust the folder. */
const TRUST = { claude: ['Down', 'Enter'], codex: ['Enter'], gemini: ['Enter'] };
/** A person's Enter comes later than this after their last key, and the agents count on it. */
const FINGER_MS = 250;

const numbered = (count, width) =>
  Array.from({ length: count }, (_, n) => `line ${n} `.padEnd(width, 'abcdefghij')).join('\n');

class RealDesk extends Desk {
  checked = 0;

  static async start(kind, options = {}) {
    const box = await RealSandbox.create();
    writeFileSync(join(box.project, 'file.txt'), 'content\n');
    await box.spawnReal('a', kind, { flags: ['--size', '100x30'], ...options });
    return new RealDesk(box, 'a');
  }

  /** Waits until the model has got exactly these prompts since the last check. */
  async received(...prompts) {
    const fresh = () => this.box.model.prompts().slice(this.checked);
    const trimmed = () => fresh().map((prompt) => prompt.trim());
    await this.showing(async () => {
      await expect.poll(() => fresh().length).toBeGreaterThanOrEqual(prompts.length);
      expect(trimmed()).toEqual(prompts);
    });
    this.checked += prompts.length;
  }

  async finger(...keys) {
    for (const key of keys) {
      await pause(FINGER_MS);
      await this.press(key);
    }
  }

  async draftLines(...lines) {
    for (const [index, line] of lines.entries()) {
      if (index > 0) await this.finger('C-j');
      await this.draft(line);
    }
  }

  isFree() {
    return this.reaches({ gate: 'open', held: 0 });
  }
}

describe.each(KINDS)('%s', (kind) => {
  test('text arrives as text', async () => {
    const desk = await RealDesk.start(kind);
    const arrives = async (text, expected = text, options = {}) => {
      await desk.deliver(text, options);
      await desk.received(expected);
    };
    await arrives('hello');
    await desk.deliver(PICKER[kind], { raw: true });
    await desk.reaches({ composer: 'dialog' });
    await desk.finger('Escape');
    for (const command of ['/model', ' /model', '/nosuch thing', '/help', '!touch made']) {
      await arrives(command, `[message] ${command}`);
    }
    await arrives('exit', kind === 'codex' ? 'exit' : '[message] exit');
    await arrives('!touch made', '[from lead] !touch made', { from: 'lead' });
    // Gemini CLI would attach the file whose name it can complete.
    await arrives(kind === 'gemini' ? 'see @nothing' : 'see @fi');
    for (const text of ['mail me @', 'use $sk', 'ends in \\', '?', '# note', '1']) {
      await arrives(text);
    }
    await arrives('a \x1b[31mred\x1b[0m\x03 b\x1b[201~\r/model', 'a red b\n/model');
    await arrives('\ufeffone\r\n\r\n  two\r\n', 'one\n\n  two');
    await arrives('a\tb', kind === 'claude' ? 'a    b' : 'a\tb');
    await arrives('日本語のテキスト、مرحبا، ñandú 👩‍👩‍👧 ✅');
    await arrives('你好');
    await arrives(numbered(60, 30));
    await arrives(numbered(250, 81));
    await arrives('word '.repeat(4100).trim());
    expect(existsSync(join(desk.box.project, 'made'))).toBe(false);

    await desk.deliver('left for you', { noEnter: true });
    await desk.reaches({ composer: 'draft' });
    await desk.finger('Enter');
    await desk.received('left for you');
  });

  test('a draft holds a message, or is set aside and put back', async () => {
    const desk = await RealDesk.start(kind);
    for (const lines of [['half typed'], ['first line', 'second line', 'third line']]) {
      await desk.isFree();
      await desk.draftLines(...lines);
      const id = await desk.hold(`after ${lines.length}`, /draft/);
      await desk.finger('Enter');
      await desk.ends(id);
      await desk.received(lines.join('\n'), `after ${lines.length}`);

      await desk.isFree();
      await desk.draftLines(...lines);
      await desk.finger('Left', 'Left');
      await desk.deliver(`around ${lines.length}`, { aroundDraft: true });
      await desk.received(`around ${lines.length}`);
      await desk.reaches({ composer: 'draft', activity: 'idle' });
      await desk.type('^');
      await desk.finger('Enter');
      await desk.received(lines.join('\n').replace(/..$/, '^$&'));
    }

    await desk.isFree();
    await desk.draft('see this: ');
    await desk.paste(numbered(40, 40));
    await desk.shows(/\[Pasted/);
    await desk.deliver('around a paste', { aroundDraft: true });
    await desk.received('around a paste');
    await desk.reaches({ draft: expect.stringMatching(/^see this: \[Pasted/), activity: 'idle' });
    await desk.finger('Enter');
    await expect.poll(() => desk.box.model.prompts().at(-1)).toContain(numbered(40, 40));

    await desk.isFree();
    desk.checked++;
    const tall = numbered(24, 10).split('\n');
    for (const line of tall) await desk.paste(`${line}\n`);
    await desk.reaches({ draft: expect.stringContaining(tall.at(-1)) });
    await desk.draft('the end');
    await desk.deliver('around a tall one', { aroundDraft: true });
    await desk.reaches({ draft: expect.stringContaining('the end'), activity: 'idle' });
    await desk.finger('Enter');
    await desk.received('around a tall one', [...tall, 'the end'].join('\n'));

    for (const keys of [' ', '!']) {
      await desk.isFree();
      await desk.type(keys);
      await desk.reaches({ composer: 'draft' });
      const id = await desk.hold(`after "${keys}"`, /draft/);
      await desk.finger(kind === 'gemini' && keys === '!' ? 'Escape' : 'BSpace');
      await desk.ends(id);
      await desk.received(`after "${keys}"`);
    }
  });

  test('a dialog or a running turn holds a message', async () => {
    const desk = await RealDesk.start(kind, { trusted: !TRUST[kind] });
    const { model, project, env } = desk.box;
    const settings = () => readFileSync(join(env.HOME, SETTINGS[kind]), 'utf8');
    if (TRUST[kind]) {
      const id = await desk.hold('before trust', /starting|dialog|no input line/);
      await desk.reaches({ composer: 'dialog', gate: 'shut', held: 1 });
      // A dialog ignores the keys that come before a person could have read it.
      await pause(1000);
      await desk.finger(...TRUST[kind]);
      await desk.ends(id);
      await desk.received('before trust');
    }

    const before = settings();
    await desk.isFree();
    await desk.draft(PICKER[kind]);
    await desk.finger('Enter');
    await desk.reaches({ composer: 'dialog' });
    let id = await desk.hold('at the picker', /dialog/, { interrupt: true, aroundDraft: true });
    await desk.finger('Escape');
    await desk.ends(id);
    await desk.received('at the picker');
    expect(settings()).toBe(before);

    model.when('make a file', { shell: 'touch made' });
    await desk.deliver('make a file');
    await desk.reaches({ composer: 'dialog', activity: 'blocked' });
    id = await desk.hold('y', /dialog/, { interrupt: true, aroundDraft: true });
    await desk.finger('Escape');
    await desk.ends(id);
    await desk.received('make a file', 'y');
    expect(existsSync(join(project, 'made'))).toBe(false);

    await desk.isFree();
    await desk.draft('yes 1');
    await desk.deliver('make a file now', { aroundDraft: true });
    await desk.reaches({ activity: 'blocked' });
    id = await desk.hold('behind both', /dialog|blocked/);
    await desk.finger('Escape');
    await desk.reaches({ draft: 'yes 1', activity: 'idle' });
    await desk.finger('Enter');
    await desk.ends(id);
    await desk.received('make a file now', 'yes 1', 'behind both');
    expect(existsSync(join(project, 'made'))).toBe(false);

    for (const key of LOOK_ALIKES[kind]) {
      await desk.isFree();
      await desk.press(key);
      await desk.reaches({ composer: expect.stringMatching(/dialog|none/) });
      id = await desk.hold(`after ${key}`, /dialog|no input line/);
      await desk.finger('Escape');
      await desk.ends(id);
      await desk.received(`after ${key}`);
    }

    const slow = model.hold('slow work');
    await desk.deliver('slow work');
    await slow.reached;
    id = await desk.hold('after the work', /working/);
    await desk.received('slow work');
    slow.release();
    await desk.ends(id);
    await desk.received('after the work');

    const endless = model.hold('endless work');
    await desk.deliver('endless work');
    await endless.reached;
    await desk.received('endless work');
    ({ id } = await desk.deliver('stop that', { interrupt: true }));
    await desk.received('stop that');
    if (kind === 'claude') expect((await desk.message(id)).setAside).toMatch(/^endless work/);
    await desk.isFree();

    if (kind !== 'claude') return;
    // Last, since its agents view moves the session to the background.
    await desk.press('Left');
    await desk.shows(/describe a task/);
    await desk.hold('not a new task', /dialog|no input line/);
  });
});

test('prose for a real agent that has exited to its shell is not run there', async () => {
  const box = await RealSandbox.create();
  const { command, cwd } = box.prepare('claude', { inline: true, settings: { editorMode: 'vim' } });
  await box.spawn('a', undefined, ['--cwd', cwd, '--prompt', command.join(' ')]);
  const desk = new RealDesk(box, 'a');
  await desk.reaches({ kind: 'claude', gate: 'open' });
  await desk.press('Escape');
  await desk.deliver('in normal mode');
  await desk.received('in normal mode');

  await desk.deliver('/exit', { raw: true });
  await desk.reaches({ kind: 'shell', composer: 'empty' });
  const id = await desk.hold('touch made', /claude has exited/);
  await desk.deliver(command.join(' '), { raw: true });
  await desk.ends(id);
  await desk.received('touch made');
  expect(existsSync(join(cwd, 'made'))).toBe(false);
});

test('a message that overflows the composer of a low pane is still submitted', async () => {
  const desk = await RealDesk.start('claude', { flags: ['--size', '40x11'] });
  for (const text of ['word '.repeat(30).trim(), numbered(3, 20), numbered(30, 20)]) {
    await desk.deliver(text);
    await desk.received(text);
  }
});

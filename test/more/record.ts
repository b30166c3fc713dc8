// Makes the recordings of one set: npm run test:more -- --record d -t qwen
import { mkdirSync, readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { PASTE_END, PASTE_START } from '../../src/terminal/input/paste';
import { RealSandbox } from '../real/support/real-sandbox';
import { prepare } from './programs';
import { Recorder } from './recorder';

/** Each is `KIND SIZE TERMINAL [THEME]`. A terminal is dark, light, mute, 256 or nocolor. */
const SETS = {
  d: `
    kilo 80x24 dark, kilo 50x16 light, kilo 130x36 mute tokyonight,
    qwen 80x24 dark, qwen 44x16 mute ANSI, qwen 130x36 light GitHub Light, qwen 70x20 nocolor,
    pi 80x24 dark, pi 40x14 mute, pi 130x36 light light,
    copilot 80x24 dark, copilot 44x16 mute, copilot 130x36 light, copilot 70x20 nocolor,
    cline 80x24 dark, cline 50x18 mute, cline 130x36 light,
    crush 80x24 dark, crush 50x18 256, crush 130x36 light,
    cn 80x24 dark, cn 44x18 256, cn 130x36 light`,
  e: `
    kilo 64x20 256 gruvbox,
    qwen 60x20 dark Dracula, qwen 110x30 256 Ayu Light,
    pi 56x12 256 dark, pi 110x30 nocolor,
    copilot 60x20 dark high-contrast, copilot 110x30 256 dim,
    cline 64x20 dark dracula, cline 110x30 256 solarized-light,
    crush 64x22 mute, crush 160x40 256,
    cn 60x20 nocolor, cn 110x30 mute`,
  opencode2: `opencode 80x24 dark, opencode 44x16 mute tokyonight, opencode 140x36 light, opencode 64x20 256 gruvbox`,
};

const CTRL_C = '\x03';
const TERMINALS = { 256: { COLORTERM: '' }, nocolor: { NO_COLOR: '1' } };
const [HOME_KEY, END_KEY, BACKSPACE, ESCAPE, NEWLINE] = ['\x01', '\x05', '\x7f', '\x1b', '\n'];

function versionOf(name) {
  const file = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');
  const pins = `${file('package.json')}${file('install.js')}`;
  const owner = { kilo: 'kilocode', cn: 'continuedev', pi: 'pi-coding' }[name] ?? name;
  return new RegExp(`${owner}.*?(\\d+\\.[\\d.]+)`).exec(pins)[1];
}

async function erase(it: Recorder, text) {
  await it.press(...Array.from(text, () => BACKSPACE));
}

async function typeAndErase(it: Recorder, id, activity) {
  await it.press('ß');
  await it.until(/ß/);
  await it.mark(`${id}-draft`, 'draft', activity, 'ß');
  await it.press(BACKSPACE);
  await it.until(/ß/, false);
  await it.mark(`${id}-cleared`, 'empty', activity);
}

async function drafts(it: Recorder, name) {
  const typed = async (id, text, { home = false, writes = [text] } = {}) => {
    await it.press(...writes);
    await it.until(new RegExp(text.trim().split('\n')[0]));
    await it.mark(id, 'draft', 'idle', text);
    if (home) {
      await it.press(HOME_KEY);
      await it.mark(`${id}-cursor-home`, 'draft', 'idle', text);
      await it.press(END_KEY);
    }
    // Cline adds a space to a paste, and puts the caret before a line that it has joined.
    if (name === 'cline' && id === 'two-lines') await it.press(CTRL_C);
    else await erase(it, text);
    await it.mark(`${id}-cleared`, 'empty', 'idle');
  };
  await typed('words', 'fix it', { home: true });
  await typed('one-letter', 'x', { home: true });
  await typed('spaces', '  ', { home: true, writes: [' ', ' '] });
  await typed('like-placeholder', name === 'qwen' ? '  Type your' : 'Ask anything', { home: true });
  await typed('wide', '日本 é');
  const paste = (text) => [it.takesPastes ? PASTE_START + text + PASTE_END : text];
  await typed('two-lines', 'a\n> b', { writes: paste('a\n> b') });
  if (name !== 'cn') await typed('blank-lines', '\n', { writes: [NEWLINE] });

  const long = `${'zig zagging '.repeat(12)}end`;
  await it.press(...long.match(/.{1,30}/g));
  await it.until(/\bend\b/);
  await it.mark('long', 'draft', 'idle', long);
  await it.press('\x15');
  // Some erase one row at a time.
  for (let rows = 0; rows < 6 && /zig|zagg/.test(it.text); rows++)
    await it.press(BACKSPACE, '\x15');
  await it.mark('long-cleared', 'empty', 'idle');

  if (name === 'crush') return;
  await typed('slash-menu', '/');
  await it.press('!');
  await it.mark('bang', 'draft', 'idle', '!');
  await it.press(name === 'qwen' ? ESCAPE : BACKSPACE);
  await it.mark('bang-left', 'empty', 'idle');
}

async function turns(it: Recorder, { model }: RealSandbox, program) {
  const submit = async (prompt, ...script) => {
    model.when(prompt, ...script);
    const held = model.hold(prompt);
    await it.press(prompt, '\r');
    await expect.poll(() => model.requests.at(-1)?.prompt, { timeout: 40_000 }).toContain(prompt);
    if (program.working && script[0]?.text) await it.until(program.working);
    return held;
  };
  const ended = async (id, answer) => {
    await it.until(answer);
    await it.until(/(?<!escape )interrupt|esc (to )?cancel|Working|Thinking/i, false);
    if (program.working) await it.until(program.working, false);
    await it.mark(id, 'empty', 'idle');
  };

  const imitation = `${'─'.repeat(30)}\n\n❯ \n\n> Ready?\n\n${'─'.repeat(30)}\n\nFirst.`;
  const first = await submit('say one', { text: imitation });
  await it.mark('working', 'empty', 'working');
  await typeAndErase(it, 'working', 'working');
  first.release();
  await ended('answered', /First\./);

  (await submit('run it', program.shell('touch made; sleep 2'), { text: 'Second.' })).release();
  if (program.approval) {
    await it.until(program.approval.shows);
    await it.mark('approval', 'dialog', 'blocked');
    await it.press(program.approval.key);
    await it.until(program.approval.shows, false);
  }
  await it.until(/sleep 2/);
  await it.mark('tool-running', 'empty', 'working');
  await ended('tool-done', /Second\./);

  if (program.question) {
    (await submit('ask me', program.question, { text: 'Third.' })).release();
    await it.until(/Blue/);
    await it.mark('question', 'dialog', 'blocked');
    await it.press('\r');
    // Some then ask to confirm the answers.
    if (!/Third/.test(it.text)) await it.press('\r');
    await ended('question-answered', /Third\./);
  }

  (await submit('now fail', { error: 400 })).release();
  await ended('failed', /Mock API|400|error/i);
}

async function rest(it: Recorder, name, { picker }, cols, rows) {
  await it.resize(cols + 7, rows + 2);
  await it.mark('resized', 'empty', 'idle');
  await typeAndErase(it, 'later', 'idle');
  // The input line stays on the screen, first with the keyboard and then without.
  const [left, right] = ['\x1b[D', '\x1b[C'];
  if (name === 'copilot' && cols >= 80) {
    await it.press(left);
    await it.until(/use sidebar/);
    await it.mark('sidebar', 'empty', 'idle');
    await it.press(left);
    await it.until(/use sidebar/, false);
    await it.mark('focus-away', 'dialog', 'idle');
    await it.press(right);
    await it.until(/use sidebar/);
    await it.mark('focus-back', 'empty', 'idle');
  } else if (name === 'crush') {
    await it.press('\t');
    await it.mark('focus-away', 'none', 'idle');
    await it.press('\t');
    await it.mark('focus-back', 'empty', 'idle');
  }
  await it.press(...picker.keys);
  await it.until(picker.shows);
  await it.mark('picker', 'dialog', 'idle');
}

const set = process.env.RECORD;
test.each(SETS[set].split(',').map((it) => it.trim()))('%s', async (line) => {
  const [name, size, terminal, ...theme] = line.split(' ');
  const [cols, rows] = size.split('x').map(Number);
  const box = await RealSandbox.create({ env: TERMINALS[terminal] });
  const program = prepare(box, name, theme.join(' ') || undefined);
  const it = new Recorder(program.command, {
    cols,
    rows,
    cwd: box.project,
    env: box.env,
    terminal,
  });
  const folder = `fixtures/more-recordings/${set}`;
  mkdirSync(folder, { recursive: true });
  try {
    await it.until(program.ready);
    // Some draw their input line before they take keys.
    await pause(1500);
    await it.mark('fresh', 'empty', 'idle');
    await drafts(it, name);
    await turns(it, box, program);
    await rest(it, name, program, cols, rows);
  } finally {
    const look = [terminal, ...theme].join('-').toLowerCase();
    it.save(`${folder}/${name}-${versionOf(name)}-${look}-${size}.cast.gz`);
  }
});

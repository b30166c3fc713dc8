import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MAX_PASTE_BYTES } from '../../src/protocol/limits';
import { Sandbox } from '../support/sandbox';
import { PREFIX, click, keyLogger, mouse, openTui, paneShows } from './view';

async function withLoggers(modesByName) {
  const box = new Sandbox();
  for (const [name, modes] of Object.entries(modesByName)) await box.spawn(name, keyLogger(modes));
  const terminal = await openTui(box, { cols: 200 });
  for (const name of Object.keys(modesByName)) await paneShows(terminal, name, 'ready');
  return terminal;
}

test('Shift+Enter reaches each program in the spelling that it asked for', async () => {
  const terminal = await withLoggers({ kitty: '\x1b[>1u', other: '\x1b[>4;2m', legacy: '' });
  for (const number of [1, 2, 3]) terminal.type(`\x1b[93;5u${number}\x1b[13;2u\x1b[27;2;13~.`);
  await paneShows(terminal, 'kitty', 'ready ^[[13;2u^[[13;2u.');
  await paneShows(terminal, 'other', 'ready ^[[27;2;13~^[[27;2;13~.');
  await paneShows(terminal, 'legacy', 'ready ^M^M.');
});

test('Esc arrives by itself, and the tail of a split report or character is never text', async () => {
  const terminal = await withLoggers({ a: '' });
  terminal.type('\x1b');
  await paneShows(terminal, 'a', 'ready ^[');
  terminal.type('1\x1b[<35;74;');
  await paneShows(terminal, 'a', 'ready ^[1');
  terminal.type(Buffer.from('9M2\xc3', 'latin1'));
  await paneShows(terminal, 'a', 'ready ^[12');
  terminal.type(Buffer.from('\xa9.', 'latin1'));
  await paneShows(terminal, 'a', 'ready ^[12M-CM-).');
});

test('mouse and focus reports are translated for the pane', async () => {
  const terminal = await withLoggers({
    old: '\x1b[?1000h',
    sgr: '\x1b[?1002h\x1b[?1006h\x1b[?1004h',
  });
  const { x, y } = await paneShows(terminal, 'sgr', 'ready');
  terminal.type(
    mouse(0, x + 4, y + 2) + mouse(32, 0, y + 2) + mouse(0, 0, y + 2, 'm') + mouse(64, x, y),
  );
  terminal.type(`\x1b[O\x1b[I${click(1, 1)}`);
  await paneShows(
    terminal,
    'sgr',
    'ready ^[[I^[[<0;5;3M^[[<32;1;3M^[[<0;1;3m^[[<64;1;1M^[[O^[[I^[[O',
  );
  await paneShows(terminal, 'old', 'ready ^[[M !!^[[M#!!');
});

test('a paste is bracketed only for a program that asked', async () => {
  const terminal = await withLoggers({ asked: '\x1b[?2004h', plain: '' });
  for (const number of [1, 2]) terminal.type(`${PREFIX}${number}\x1b[200~a${PREFIX}d\x1b[201~`);
  await paneShows(terminal, 'asked', 'ready ^[[200~a^]d^[[201~');
  await paneShows(terminal, 'plain', 'ready a^]d');
});

test('a paste of a megabyte arrives whole, and one past the limit is refused', async () => {
  const box = new Sandbox();
  const file = join(box.dir, 'pasted');
  await box.spawn('a', ['sh', '-c', 'stty raw -echo; echo ready; exec cat > "$0"', file]);
  const terminal = await openTui(box);
  await paneShows(terminal, 'a', 'ready');
  const text = `é${PREFIX}d line\r`.repeat(100_000);
  terminal.type(`\x1b[200~${text}\x1b[201~\x1b[200~${'x'.repeat(MAX_PASTE_BYTES + 1)}\x1b[201~.`);
  await terminal.waitFor('paste refused');
  await expect.poll(() => readFileSync(file, 'utf8') === `${text}.`).toBe(true);
});

test('a program that stops reading is reported, and later gets each key once', async () => {
  const box = new Sandbox();
  const go = join(box.dir, 'go');
  const script =
    'stty raw -echo; echo ready; until [ -e "$0" ]; do sleep 0.05; done; head -c 300001 | tr -d x; cat';
  await box.spawn('a', ['sh', '-c', script, go]);
  const terminal = await openTui(box);
  await paneShows(terminal, 'a', 'ready');
  terminal.type(`\x1b[200~${'x'.repeat(300_000)}\x1b[201~!`);
  await paneShows(terminal, 'a', 'not reading its input', 'bottom');
  terminal.type('end');
  writeFileSync(go, '');
  const { text } = await paneShows(terminal, 'a', '!end');
  expect(text.replace(/\s/g, '')).toBe('ready!end');
});

test('a key costs the terminal one byte', async () => {
  const terminal = await withLoggers({ a: '', b: '' });
  let typed = '';
  const costs = [];
  for (const letter of 'thequickbrownfox') {
    const before = terminal.output.length;
    terminal.type(letter);
    await paneShows(terminal, 'a', `ready ${(typed += letter)}`);
    costs.push(terminal.output.length - before);
  }
  // A change of status may share a frame with a key or two.
  expect(costs.sort((a, b) => a - b)[costs.length / 2]).toBe(1);
});

test('a pane that has only just come on the screen gets focus, keys and pastes in its own modes', async () => {
  const terminal = await withLoggers({ a: '', b: '\x1b[?1h\x1b[?2004h\x1b[?1004h' });
  terminal.type(`${PREFIX}z${PREFIX}2one\x1b[A\x1b[200~two\x1b[201~`);
  await paneShows(terminal, 'b', 'ready ^[[Ione^[OA^[[200~two^[[201~');
});

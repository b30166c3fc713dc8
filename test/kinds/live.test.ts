import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BASH, Sandbox } from '../support/sandbox';
import { UNDECIDABLE } from './undecidable';

const EMPTY = { composer: 'empty' };
const RUNNING = { composer: 'none', status: 'working' };
const ASKING = { composer: 'dialog', status: 'blocked' };

/** One agent, and a person at its keyboard. */
async function start(command, flags = [], box = new Sandbox()) {
  await box.spawn('a', command, flags);
  const pane = {
    box,
    type: (text) => box.ok('keys', 'a', '--literal', text),
    press: (...keys) => box.ok('keys', 'a', ...keys),
    enter: (text) => pane.type(`${text}\r`),
    async is(fields, shown = undefined) {
      if (shown) await box.shows('a', shown);
      await expect.poll(() => box.agent('a')).toMatchObject(fields);
    },
  };
  return pane;
}

function script(box, name, text) {
  const path = join(box.dir, name);
  writeFileSync(path, text);
  chmodSync(path, 0o755);
  return path;
}

test.each(UNDECIDABLE)(
  '$program $id is never empty',
  async ({ command, keys, then, shows, state }) => {
    const pane = await start(command);
    await pane.is({ kind: 'shell', status: 'idle', ...EMPTY });
    await pane.type(keys);
    if (then) {
      await pane.is(state);
      await pane.type(then);
    }
    await pane.is({ kind: 'shell', ...state }, shows);
  },
);

test.each([[BASH], [['zsh', '-f']], [['fish', '--no-config']]])(
  '%s follows a draft, a command and a full-screen program',
  async (command) => {
    const pane = await start(command);
    await pane.is(EMPTY);
    await pane.type('echo costs 5 $ ');
    await pane.is({ composer: 'draft' });
    await pane.press('C-u');
    await pane.is(EMPTY);
    await pane.enter(
      String.raw`printf '\033[?1049hfull screen'; sh -c 'read x'; printf '\033[?1049l'`,
    );
    await pane.is({ composer: 'none', status: 'idle' }, /^\s*full screen/);
    await pane.press('Enter');
    await pane.is(EMPTY);
    await pane.enter('sleep 600');
    await pane.is(RUNNING);
    await pane.press('C-c');
    await pane.is(EMPTY);
  },
);

test('a command that draws the prompt, with bracketed paste on, is still a running command', async () => {
  const pane = await start(BASH);
  await pane.is(EMPTY);
  await pane.enter(String.raw`sh -c 'printf "\n\033[?2004h$ "; sleep 600'`);
  await pane.is(RUNNING, /\n\n\$/);
});

test("Python's prompt is empty, and a password or a sleep behind the same text is not", async () => {
  const pane = await start(['python3', '-q']);
  await pane.is({ kind: 'shell', ...EMPTY });
  await pane.enter(`import getpass; _ = getpass.getpass('\\n>>> ')`);
  await pane.is(ASKING, /\n\n>>>/);
  await pane.enter('secret');
  await pane.is(EMPTY);
  await pane.enter(`import time; print('>>> ', end='', flush=True); time.sleep(600)`);
  await pane.is(RUNNING, /600\)\n>>>/);
});

test.each([
  [BASH, `read -e -p '$ ' answer`],
  [BASH, `read -p '$ ' answer`],
  [['python3', '-q'], `answer = input('>>> ')`],
])('%s: %s asks, although it looks like the prompt', async (command, line) => {
  const pane = await start(command);
  await pane.is(EMPTY);
  await pane.enter(line);
  await pane.is(ASKING);
  await pane.enter('yes');
  await pane.is(EMPTY);
});

test('Node started from a shell is empty at its prompt, and not while it waits', async () => {
  const pane = await start(BASH);
  await pane.is(EMPTY);
  await pane.enter('node');
  await pane.is({ kind: 'shell', ...EMPTY }, /\n>/);
  await pane.enter('await new Promise(() => {})');
  await pane.is(RUNNING);
});

test('a shell without a line editor is empty only while it has the foreground', async () => {
  const pane = await start(['sh']);
  await pane.is(EMPTY);
  await pane.enter('cat');
  await pane.type('$ ');
  await pane.is(RUNNING, /cat\n\$/);
  await pane.press('C-c');
  await pane.is(EMPTY);
});

test("a command's own report of its state counts until the next prompt", async () => {
  const pane = await start(BASH);
  await pane.is(EMPTY);
  await pane.enter(String.raw`sh -c 'printf "\033]7501;state=blocked\007"; sleep 600'`);
  await pane.is(ASKING);
  await pane.press('C-c');
  await pane.is(EMPTY);
  await pane.enter('sleep 600');
  await pane.is(RUNNING);
});

test('a script that prints a prompt is not a shell at its prompt', async () => {
  const pane = await start(['sh', '-c', 'printf "$ "; sleep 600']);
  await pane.is(RUNNING, '$');
});

/** Draws what Claude Code draws when its prompt is empty, and ends at the first line of input. */
const CLAUDE_SCREEN = String.raw`printf '\033[?2004h\n────\n❯\302\240\n────\033[A\033[3G'; read x; printf '\n\n'`;

test('the kind follows the foreground process, also under a wrapper', async () => {
  const box = new Sandbox();
  const claude = script(box, 'claude', `#!/bin/sh\n${CLAUDE_SCREEN}`);
  const wrapper = script(box, 'wrapper', `#!/bin/sh\n${claude}\ntrue`);
  const pane = await start(BASH, [], box);
  await pane.is({ kind: 'shell', ...EMPTY });
  await pane.enter(wrapper);
  await pane.is({ kind: 'claude', ...EMPTY });
  await pane.press('Enter');
  await pane.is({ kind: 'shell', ...EMPTY });
});

test('an explicit kind wins over the foreground process', async () => {
  const pane = await start(BASH, ['--kind', 'claude']);
  await pane.is({ kind: 'claude', composer: 'none' }, '$');
  await pane.enter(CLAUDE_SCREEN);
  await pane.is({ kind: 'claude', ...EMPTY });
});

test('a shell behind a program that relays its terminal is read from the screen', async () => {
  const relay = `import pty; pty.spawn(${JSON.stringify(BASH)})`;
  const pane = await start(['python3', '-c', relay], ['--kind', 'shell']);
  await pane.is(EMPTY);
  await pane.enter('sleep 600');
  await pane.is(RUNNING);
});

test('a frame that is never closed is read after a deadline', async () => {
  const draw = String.raw`printf '\033[?2026h'; ${CLAUDE_SCREEN}`;
  const pane = await start(['sh', '-c', draw], ['--kind', 'claude']);
  await pane.is(EMPTY);
});

test('a kind from the config file is recognised by its command and read by its prompt', async () => {
  const box = new Sandbox();
  const bot = script(box, 'bot', `#!/bin/sh\nwhile printf 'bot> '; read line; do :; done`);
  mkdirSync(box.env.AGENTS_HOME, { recursive: true });
  writeFileSync(box.home.configFile, `[kinds.helper]\ncommand = "bot"\nprompt = '^\\w+> $'\n`);
  const pane = await start([bot], [], box);
  await pane.is({ kind: 'helper', ...EMPTY });
  await pane.type('bot> ');
  await pane.is({ composer: 'draft' });
});

test('any other program is unknown, and has no input line', async () => {
  const pane = await start(['cat']);
  await pane.is({ kind: 'unknown', status: 'idle', composer: 'none' });
});

// Agents typed into real shells. A script named `claude` notes how it was started, and runs its hooks.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { clientOf } from '../../support/clients';
import { BASH, Sandbox } from '../../support/sandbox';

const AGENT = `#!/usr/bin/env node
const { execSync, spawnSync } = require('child_process');
const args = process.argv.slice(2);
const mcp = args[0]?.startsWith('--mcp-config') && !!args.shift();
const settings = args[0] === '--settings' && JSON.parse(args.splice(0, 2)[1]);
if (settings && args.includes('old')) {
  console.log("error: unknown option '--settings'");
  process.exit(1);
}
const { AGENTS_NAME: name, HOME } = process.env;
const fire = (event) => settings &&
  execSync(settings.hooks.Stop[0].hooks[0].command, { input: JSON.stringify(event) });
fire({ hook_event_name: 'Stop', session_id: 'of-' + name, prompt_id: '' + process.pid, last_assistant_message: 'from ' + name });
const start = { name, args, hooked: !!settings, mcp };
require('fs').appendFileSync(HOME + '/starts', JSON.stringify(start) + '\\n');
if (args.includes('nest')) spawnSync('claude', ['tool'], { stdio: 'inherit' });
console.log('running');
if (args.includes('--verbose')) process.stdin.resume();
`;

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o755 });
}

function withAgent() {
  const box = new Sandbox();
  const real = join(box.dir, 'real');
  write(join(real, 'claude'), AGENT);
  const file = join(box.env.HOME, 'starts');
  const starts = () =>
    existsSync(file)
      ? readFileSync(file, 'utf8')
          .trim()
          .split('\n')
          .map((it) => JSON.parse(it))
      : [];
  const client = clientOf(box);
  const get = (name) => client.call('get', { agent: { name } });
  const atPrompt = (name) =>
    expect.poll(() => get(name)).toMatchObject({ kind: 'shell', composer: 'empty' });
  /** Gives the starts that the line leads to. */
  async function type(name, line, count = 1) {
    await atPrompt(name);
    const before = starts().length;
    await box.ok('send', name, '--raw', line);
    await expect.poll(() => starts().length).toBe(before + count);
    return starts().slice(before);
  }
  return { box, real, starts, get, type };
}

const posix = (real) => `PATH=${real}:$PATH
alias cc='claude --model opus' direct='A=1 ${real}/claude --model sonnet'
`;
const START_UP = {
  bash: (real) => ['.bashrc', `${posix(real)}PROMPT_COMMAND='history -a'`],
  'bash -l': (real) => ['.bash_profile', posix(real)],
  zsh: (real) => ['.zshrc', `${posix(real)}precmd() { PATH=${real}:$PATH }`],
  fish: (real) => [
    '.config/fish/config.fish',
    `set -gx PATH ${real} $PATH; alias cc 'claude --model opus'; alias direct '${real}/claude --model sonnet'`,
  ],
};

test.each(Object.keys(START_UP))(
  '%s: hooks and exact arguments, through aliases and a PATH that a start-up file has changed',
  async (shell) => {
    const { box, real, type } = withAgent();
    const [file, text] = START_UP[shell](real);
    write(join(box.env.HOME, file), text);
    // Otherwise fish builds completions from every manual page.
    mkdirSync(join(box.env.HOME, '.local/share/fish/generated_completions'), { recursive: true });
    await box.spawn('a', shell.split(' '), ['--mcp']);

    const line = `cc 'a  b' '' "it's" '$HOME *'; direct; env B=1 claude; echo piped | claude; command -v codex || echo no-codex`;
    const hooked = { hooked: true, mcp: true };
    expect(await type('a', line, 4)).toMatchObject([
      { ...hooked, args: ['--model', 'opus', 'a  b', '', "it's", '$HOME *'] },
      { ...hooked, args: ['--model', 'sonnet'] },
      { ...hooked, args: [] },
      { hooked: false },
    ]);
    await box.shows('a', /^no-codex/m);
    expect(await box.ok('result', 'a')).toBe('from a\n');
    expect(readFileSync(join(box.env.HOME, file), 'utf8')).toBe(text);
  },
);

test('an agent that another runs stays out, and one that goes round PATH is told why it has no hooks', async () => {
  const { box, real, type, get } = withAgent();
  box.env.PATH += `:${real}`;
  await box.spawn('a', BASH);
  expect(await type('a', 'claude nest', 2)).toMatchObject([{ hooked: true }, { hooked: false }]);
  expect(await type('a', `with-agents ${real}/claude`)).toMatchObject([{ hooked: true }]);

  const nested = await type('a', `${real}/claude nest --verbose`, 2);
  expect(nested).toMatchObject([{ hooked: false }, { hooked: false }]);
  await expect.poll(async () => (await get('a')).notice).toMatch(/^no hooks: .*with-agents/);
  expect(await box.run(['result', 'a'])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('no hooks: '),
  });
  await box.ok('keys', 'a', 'C-c');
  await expect.poll(() => get('a')).toMatchObject({ kind: 'shell', notice: null });

  await type('a', 'claude --bare --verbose');
  await expect.poll(async () => (await get('a')).notice).toBe('no hooks: --bare turns them off');
});

test('a version that refuses our flag is started without it', async () => {
  const { box, real, type, get, starts } = withAgent();
  box.env.PATH += `:${real}`;
  const noHooks = 'no hooks: it refused --settings';
  await box.spawn('spawned', ['claude', 'old', '--verbose']);
  await box.shows('spawned', 'running');
  expect(await get('spawned')).toMatchObject({ notice: noHooks, failure: null, exitCode: null });
  expect(starts()).toMatchObject([{ args: ['old', '--verbose'], hooked: false }]);

  await box.spawn('a', BASH);
  await type('a', 'claude old', 0);
  await expect.poll(async () => (await get('a')).notice).toContain('run it again');
  await type('a', 'claude old --verbose');
  await expect.poll(() => get('a')).toMatchObject({ noHooks });
});

test('two in one folder each come back in their own conversation, and an alias is not applied twice', async () => {
  const { box, real, type, starts, get } = withAgent();
  write(join(box.env.HOME, '.bashrc'), `PATH=${real}:$PATH; alias claude='claude --model opus'`);
  for (const name of ['a', 'b']) {
    await box.spawn(name, ['bash']);
    await type(name, `claude --append-system-prompt 'be  brief' --verbose`);
    await expect.poll(() => get(name)).toMatchObject({ kind: 'claude' });
  }
  // Behind Ctrl+Z and `fg`, the process shows our arguments too.
  await box.ok('keys', 'a', 'C-z');
  await type('a', 'fg', 0);
  await expect.poll(() => get('a')).toMatchObject({ kind: 'claude', notice: null });

  await box.ok('broker', 'stop');
  await box.ok('resume', '--all');
  await expect.poll(() => starts().length).toBe(4);
  const flags = ['--model', 'opus', '--append-system-prompt', 'be  brief', '--verbose'];
  for (const name of ['a', 'b']) {
    const resumed = { name, args: ['--resume', `of-${name}`, ...flags], hooked: true, mcp: false };
    expect(starts().slice(2)).toContainEqual(resumed);
  }
});

test("a shell's own state is left as it was: $?, ZDOTDIR, and the PATH that it passes on", async () => {
  const { box, real } = withAgent();
  write(join(box.env.HOME, '.bashrc'), `PS1='status $? $ '`);
  write(join(real, '.zshenv'), 'FROM=zshenv');
  write(join(real, '.zshrc'), 'echo "$FROM in $ZDOTDIR."');
  await box.spawn('z', ['zsh'], ['--env', `ZDOTDIR=${real}`]);
  await box.shows('z', `zshenv in ${real}.`);
  await box.spawn('a', ['bash']);
  await box.ok(
    'send',
    'a',
    `${process.execPath} ${box.bin} spawn b --size 300x5 -- sh -c 'echo "<$PATH>"'; (exit 7)`,
  );
  await box.shows('a', 'status 7 $');
  await box.shows('b', `<${box.env.PATH}>`);
});

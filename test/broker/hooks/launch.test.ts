// Stand-ins named like the agents show what a launch is given, and run its hook as the agent would.
import { execFile, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { parse } from 'smol-toml';
import { expect, onTestFinished, test } from 'vitest';
import { killBroker, killWithKeeper } from '../../support/processes';
import { AGENTS_BIN, Sandbox } from '../../support/sandbox';

const RECORDER = `#!/usr/bin/env node
const seen = JSON.stringify({ args: process.argv.slice(2), env: process.env });
require('fs').writeFileSync(process.env.HOME + '/../' + process.env.AGENTS_NAME + '.json', seen);
console.log('recorded');
process.stdin.resume();
`;

function write(path, text, mode = 0o644) {
  fs.mkdirSync(join(path, '..'), { recursive: true });
  fs.writeFileSync(path, text, { mode });
  return path;
}

async function launch(box, [program, ...args], { name = 'a', flags = [], env = {} } = {}) {
  const path = write(join(box.dir, 'bin', program), RECORDER, 0o755);
  const spawned = await box.run(['spawn', name, ...flags, '--', path, ...args], { env });
  expect(spawned).toMatchObject({ code: 0 });
  await box.shows(name, 'recorded');
  return JSON.parse(fs.readFileSync(join(box.dir, `${name}.json`), 'utf8'));
}

async function claudeHook(box) {
  const { args, env } = await launch(box, ['claude']);
  const { command } = JSON.parse(args[1]).hooks.Stop[0].hooks[0];
  return (payload, shell = command) => {
    const run = promisify(execFile)('sh', ['-c', shell.replace('HOOK', command)], { env });
    run.child.stdin.end(typeof payload === 'string' ? payload : JSON.stringify(payload));
    return run;
  };
}

const stop = (id, answer, rest = {}) => ({
  hook_event_name: 'Stop',
  prompt_id: id,
  last_assistant_message: answer,
  ...rest,
});
const answers = (box, answer) =>
  expect.poll(async () => (await box.run(['result', 'a'])).stdout === `${answer}\n`).toBe(true);

test('a hook follows a rename, carries a long answer, and ignores subagents and nested agents', async () => {
  const box = new Sandbox();
  const hook = await claudeHook(box);
  await box.ok('rename', 'a', 'b');
  const long = '"é"\n'.repeat(500_000);
  await hook(stop('1', long));
  await box.ok('rename', 'b', 'a');
  await answers(box, long);

  await hook(stop('2', 'of a subagent', { agent_id: 'x' }));
  await hook(stop('3', 'of a nested agent'), `sh -c "$(cat <<'END'\nHOOK\nEND\n)"; true`);
  await hook('not JSON');
  await answers(box, long);
});

test('a hook succeeds in silence when the broker is stalled, and when it is dead', async () => {
  const box = new Sandbox();
  const hook = await claudeHook(box);
  const { pid } = await box.json('broker', 'status');
  const silent = { stdout: '', stderr: '' };
  process.kill(pid, 'SIGSTOP');
  try {
    expect(await hook(stop('1', 'x'.repeat(2e6)))).toEqual(silent);
  } finally {
    process.kill(pid, 'SIGCONT');
  }
  await answers(box, 'x'.repeat(2e6));
  await killWithKeeper(box.home);
  expect(await hook(stop('2', 'lost'))).toEqual(silent);

  await box.ok('rm', 'a');
  expect(fs.readdirSync(join(box.home.runtime, 'launches'))).toEqual([]);
});

test('an event that comes while no broker listens reaches the next one', async () => {
  const box = new Sandbox();
  const hook = await claudeHook(box);
  await hook(stop('1', 'in the gap'), 'AGENTS_SOCKET=$HOME/no-broker; HOOK');
  await killBroker(box);
  await answers(box, 'in the gap');
  await hook(stop('2', 'afterwards'));
  await answers(box, 'afterwards');

  fs.rmSync(box.home.runtime, { recursive: true });
  await expect.poll(() => fs.existsSync(join(box.home.runtime, 'launches'))).toBe(true);
  await hook(stop('3', 'from a folder that was made again'));
  await answers(box, 'from a folder that was made again');
});

test('hooks work, also for a new launch, after the package has gone from under the broker', async () => {
  const box = new Sandbox();
  const [checkout, installed] = [join(AGENTS_BIN, '../..'), join(box.dir, 'package')];
  for (const name of ['package.json', 'bin/agents.js', 'dist']) {
    fs.cpSync(join(checkout, name), join(installed, name), { recursive: true });
  }
  fs.symlinkSync(join(checkout, 'node_modules'), join(installed, 'node_modules'));
  const start = [join(installed, 'bin/agents.js'), 'broker', 'start'];
  await promisify(execFile)(process.execPath, start, { env: box.env });
  const before = await claudeHook(box);
  fs.rmSync(installed, { recursive: true });
  await before(stop('1', 'of the old launch'));
  await answers(box, 'of the old launch');

  await box.ok('rm', 'a');
  const after = await claudeHook(box);
  await after(stop('1', 'of the new launch'));
  await answers(box, 'of the new launch');
});

test('the hook of an earlier instance of the name is ignored', async () => {
  const box = new Sandbox();
  const earlier = (await launch(box, ['claude'])).env.AGENTS_INSTANCE;
  await box.ok('rm', 'a');
  const hook = await claudeHook(box);
  await hook(stop('1', 'new'));
  await hook(stop('2', 'old'), `export AGENTS_INSTANCE=${earlier}; HOOK`);
  await answers(box, 'new');
});

test("Claude's --settings file is merged, and stays off the command line", async () => {
  const box = new Sandbox();
  const own = { env: { KEY: 'secret' }, hooks: { Stop: [{ hooks: [] }] } };
  write(join(box.env.HOME, 'own.json'), `\ufeff${JSON.stringify(own)}\r\n`);
  const { args } = await launch(box, ['claude', '--settings=own.json', 'hello']);
  expect(args).toEqual(['--settings', expect.stringMatching(/^\//), 'hello']);
  expect(JSON.parse(fs.readFileSync(args[1], 'utf8'))).toMatchObject({
    env: own.env,
    hooks: { Stop: [own.hooks.Stop[0], {}] },
  });
});

test('settings that cannot be read are left for the agent to judge', async () => {
  const box = new Sandbox();
  const { args } = await launch(box, ['claude', '--settings', '{broken']);
  expect(args).toEqual(['--settings', '{broken']);
  expect((await box.agent('a')).notice).toMatch(/^no hooks: /);
});

test.each([
  [[], ['from-file']],
  [['-p', 'work'], ['from-profile']],
  [
    ['resume', '-c', 'notify=["from", "flag"]'],
    ['from', 'flag'],
  ],
])("Codex with %j still runs the user's notify", async (flags, expected) => {
  const box = new Sandbox();
  const config = 'notify = ["from-file"]\n[profiles.work]\nnotify = ["from-profile"]';
  write(join(box.env.HOME, '.codex/config.toml'), config);
  const { args } = await launch(box, ['codex', ...flags]);
  const { notify } = parse(args.findLast((arg) => arg.startsWith('notify=')));
  expect(notify.slice(4)).toEqual(expected);
});

test("Gemini's view of the home folder keeps new files, and is not passed on", async () => {
  const box = new Sandbox();
  const own = (name) => join(box.env.HOME, '.gemini', name);
  write(own('settings.json'), '// mine');
  write(own('extensions/mine/gemini-extension.json'), '{}');
  const { env } = await launch(box, ['gemini']);
  const view = (name) => join(env.GEMINI_CLI_HOME, '.gemini', name);
  expect(fs.readFileSync(view('settings.json'), 'utf8')).toBe('// mine');
  expect(fs.readdirSync(view('extensions'))).toEqual(['agents-launch', 'mine']);
  const child = await launch(box, ['other'], { name: 'b', env });
  expect(child.env.GEMINI_CLI_HOME).toBeUndefined();

  write(view('oauth_creds.json'), 'signed in');
  fs.renameSync(write(view('new'), 'changed'), view('settings.json'));
  await box.ok('rm', 'a');
  expect(fs.existsSync(env.GEMINI_CLI_HOME)).toBe(false);
  expect(fs.readFileSync(own('oauth_creds.json'), 'utf8')).toBe('signed in');
  expect(fs.readFileSync(own('settings.json'), 'utf8')).toBe('// mine');
  expect(fs.readdirSync(own('extensions'))).toEqual(['mine']);
  expect(fs.readdirSync(own('extensions/mine'))).toHaveLength(1);
});

test("Gemini's sign-in and sign-out reach the real home at once, and also after a crash", async () => {
  const box = new Sandbox();
  const own = (name) => join(box.env.HOME, '.gemini', name);
  const holds = (name, text) =>
    expect.poll(() => fs.existsSync(own(name)) && fs.readFileSync(own(name), 'utf8')).toBe(text);
  write(own('oauth_creds.json'), 'first account');
  write(own('settings.json'), '{"selectedType": "oauth-personal"}');
  const { env } = await launch(box, ['gemini']);
  const view = (name) => join(env.GEMINI_CLI_HOME, '.gemini', name);
  const replace = (name, text) => fs.renameSync(write(view('saving'), text), view(name));

  const { pid } = await box.json('broker', 'status');
  fs.rmSync(view('oauth_creds.json'));
  // The broker checks its files, and must not take this one for lost.
  process.kill(pid, 'SIGUSR2');
  await holds('oauth_creds.json', false);
  write(view('oauth_creds.json'), 'second account');
  await holds('oauth_creds.json', 'second account');
  replace('oauth_creds.json', 'third account');
  await holds('oauth_creds.json', 'third account');
  replace('settings.json', '{"selectedType": "gemini-api-key"}');
  await holds('settings.json', '{"selectedType": "gemini-api-key"}');

  process.kill(pid, 'SIGSTOP');
  replace('google_accounts.json', 'a first sign-in');
  await killWithKeeper(box.home);
  await box.ok('rm', 'a');
  await holds('google_accounts.json', 'a first sign-in');
  await holds('oauth_creds.json', 'third account');
});

test('deleting the state folder does not sign Gemini out', async () => {
  const box = new Sandbox();
  const own = write(join(box.env.HOME, '.gemini/oauth_creds.json'), 'signed in');
  await launch(box, ['gemini']);
  fs.rmSync(join(box.home.runtime, 'launches'), { recursive: true });
  await box.ok('rm', 'a');
  expect(fs.readFileSync(own, 'utf8')).toBe('signed in');
});

test("OpenCode's password goes to nobody else who listens on its port", async () => {
  const box = new Sandbox();
  const { args } = await launch(box, ['opencode']);
  const seen = { connections: 0, requests: 0 };
  const server = createServer(() => seen.requests++).on('connection', () => seen.connections++);
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(Number(args[3]), '127.0.0.1'), 'listening');
  await expect.poll(() => seen.connections + seen.requests).toBeGreaterThan(1);
  expect(seen.requests).toBe(0);
});

/** An OpenCode whose first stream is one endless line. Its turn ends before the third begins. */
const STREAMER = `#!/usr/bin/env node
if (process.argv[2] === '--version') return console.log('1.19.5');
const user = { id: 'm1', sessionID: 's', role: 'user', time: {} };
const reply = { ...user, id: 'm2', role: 'assistant', parentID: 'm1', finish: 'stop', time: { completed: 1 } };
const part = ({ id }, text) => ({ type: 'text', id: 'p', sessionID: 's', messageID: id, text });
const event = (type, properties) => 'data: ' + JSON.stringify({ type, properties }) + '\\r\\n\\r\\n';
let streams = 0;
require('http').createServer(({ url }, response) => {
  if (url !== '/event') return response.end(JSON.stringify([{ info: reply, parts: [part(reply, 'in the gap')] }]));
  response.flushHeaders();
  if (++streams === 1) response.write('data: ' + 'x'.repeat(17 << 20));
  if (streams === 2) response.end(event('message.updated', { info: user }) + event('message.part.updated', { part: part(user, 'go') }));
}).listen(process.argv[5], '127.0.0.1');
`;

test("OpenCode's stream is dropped at a line past the limit, and a gap in it is made up for", async () => {
  const box = new Sandbox();
  await box.spawn('a', [write(join(box.dir, 'opencode'), STREAMER, 0o755)]);
  await answers(box, 'in the gap');
});

test('OpenCode 2 is given none of the flags of OpenCode 1', async () => {
  const box = new Sandbox();
  const script = `#!/bin/sh\n[ "$1" = --version ] && exec echo opencode v2.2.5\necho "given $*."; cat`;
  await box.spawn('a', [
    write(join(box.dir, 'opencode'), script, 0o755),
    '--model',
    'a/b',
    '--auto',
  ]);
  await box.shows('a', 'given --standalone --auto.');
});

test("Claude's status line is still the person's own, and its input gives the usage", async () => {
  const box = new Sandbox();
  const statusLine = { type: 'command', command: `printf 'mine: '; cat; exit 3`, padding: 2 };
  write(join(box.env.HOME, '.claude/settings.json'), JSON.stringify({ statusLine }));
  const { args, env } = await launch(box, ['claude']);
  const given = JSON.parse(fs.readFileSync(args[1], 'utf8')).statusLine;
  expect(given).toMatchObject({ padding: 2 });
  const input =
    '{"cost":{"total_cost_usd":0.5},"context_window":{"used_percentage":12},"cwd":"\\\\n %s"}';
  expect(spawnSync('sh', ['-c', given.command], { env, input, encoding: 'utf8' })).toMatchObject({
    status: 3,
    stdout: `mine: ${input}\n`,
  });
  const usage = { inputTokens: null, outputTokens: null, contextPercent: 12, costUsd: 0.5 };
  await expect.poll(() => box.agent('a')).toMatchObject({ usage });
});

test("OpenCode's port is on loopback, with a password for each launch", async () => {
  const box = new Sandbox();
  const [a, b] = [await launch(box, ['opencode']), await launch(box, ['opencode'], { name: 'b' })];
  expect(a.args).toEqual(['--hostname', '127.0.0.1', '--port', expect.stringMatching(/^\d+$/)]);
  expect(a.env.OPENCODE_SERVER_PASSWORD).toMatch(/^.{32}$/);
  expect(a.env.OPENCODE_SERVER_PASSWORD).not.toBe(b.env.OPENCODE_SERVER_PASSWORD);
});

test('an agent that cannot have hooks says why, and still gets the MCP server', async () => {
  const box = new Sandbox();
  const { args } = await launch(box, ['claude', '--bare'], { flags: ['--mcp'] });
  expect(args).toEqual([expect.stringMatching(/^--mcp-config=/), '--bare']);
  await box.spawn('b', ['sh', '-c', `${box.dir}/bin/claude; true`]);
  await box.shows('b', 'recorded');
  await killBroker(box);
  await expect
    .poll(() => box.json('ls'))
    .toMatchObject([
      { notice: 'no hooks: --bare turns them off' },
      { notice: 'no hooks: claude runs behind another program' },
    ]);
  const { stderr } = await box.run(['wait', 'b']);
  expect(stderr).toContain('since it has no hooks: claude runs behind');
});

test('hooks = false leaves a launch alone, but for --mcp', async () => {
  const box = new Sandbox();
  write(box.home.configFile, 'hooks = false');
  expect((await launch(box, ['claude', 'hello'])).args).toEqual(['hello']);
  const { args } = await launch(box, ['claude', 'hello'], { name: 'b', flags: ['--mcp'] });
  expect(args).toEqual([expect.stringMatching(/^--mcp-config=/), 'hello']);
  expect(await box.run(['spawn', 'c', '--mcp', '--', 'cat'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--mcp needs'),
  });
});

// The verbs on NAME@HOST.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { PROTOCOL_HEADERS } from '../../../src/client/broker-client';
import { Fleet } from '../../../src/client/fleet';
import { InputLink } from '../../../src/client/input-link';
import { followMessage, postMessage } from '../../../src/client/send-message';
import { waitForTurn } from '../../../src/client/wait-for-turn';
import { MAX_PASTE_BYTES } from '../../../src/protocol/limits';
import { crashBroker } from '../../support/processes';
import { Checkout } from '../../support/repository';
import { AGENTS_BIN, Sandbox } from '../../support/sandbox';
import { DevBox } from '../support/dev-box';

test('an agent on a box is spawned, typed into, read, renamed and removed from here', async () => {
  const laptop = new Sandbox();
  const box = await DevBox.addedTo(laptop);
  // A listing gives a box 2.5 s, which a busy machine may not meet every time.
  await expect
    .poll(() => laptop.json('host', 'ls'))
    .toMatchObject([{ name: 'box', type: 'ssh', state: 'connected' }]);
  const agent = await laptop.spawn('a@box');
  expect(agent).toMatchObject({ name: 'a', host: 'box', cwd: box.machine.env.HOME });
  await laptop.spawn('a');
  expect((await laptop.json('ls')).map(({ host }) => host)).toEqual(['box', 'local']);

  await laptop.ok('keys', 'a@box', 'echo $((6 * 7))', 'Enter');
  await laptop.shows('a@box', /^42$/m);
  expect(await laptop.ok('read', 'a')).not.toContain('42');

  await laptop.ok('rename', 'a@box', 'b');
  expect(await box.machine.json('ls')).toMatchObject([{ name: 'b', instance: agent.instance }]);
  await laptop.ok('kill', 'b@box');
  await expect.poll(() => laptop.agent('b')).toMatchObject({ host: 'box', status: 'exited' });
  await laptop.ok('rm', 'b@box');
  expect(await box.machine.json('ls')).toEqual([]);
  await expect.poll(() => [...box.clients(), ...box.running('bridge')]).toEqual([]);
});

test("an agent gets the box's folder and login environment, and its words as they are", async () => {
  const laptop = new Sandbox({ LAPTOP_SECRET: 'hunter2' });
  const box = await DevBox.addedTo(laptop);
  box.writeHome('.bash_profile', 'export BOX_KEY=from-login');
  box.writeHome("it's here/file", '');
  const word = `$(touch x) 'a' "b" \\ ; 漢`;
  const report = [
    'sh',
    '-c',
    'pwd; echo "$BOX_KEY [$LAPTOP_SECRET] $GIVEN"; printf "%s\\n" "$0"',
    word,
  ];
  await laptop.spawn('a@box', report, ['--cwd', "it's here", '--env', 'GIVEN=yes']);
  await laptop.shows('a@box', `${box.machine.env.HOME}/it's here\nfrom-login [] yes\n${word}`);

  const missing = await laptop.run(['spawn', 'b@box', '--cwd', '/no/such', '--', 'sh']);
  expect(missing).toMatchObject({ code: 1, stderr: expect.stringMatching(/on box: .*\/no\/such/) });
  await expect.poll(() => box.machine.agent('a')).toMatchObject({ status: 'exited' });
  box.writeHome('.bash_profile', 'export BOX_KEY=changed');
  await laptop.ok('resume', 'a@box');
  await laptop.shows('a@box', 'changed [] yes');

  await laptop.spawn('shell@box');
  await crashBroker(box.machine);
  expect(await laptop.json('resume', '--all')).toMatchObject([{ name: 'shell', host: 'box' }]);
});

test('messages, turns and recordings work on a box', async () => {
  const laptop = new Sandbox();
  const box = await DevBox.addedTo(laptop);
  await laptop.spawn('a@box');
  const recording = laptop.start(['record', 'a@box']);
  await once(recording.child.stdout, 'readable');
  await laptop.ok('keys', 'a@box', '--literal', 'a draft');
  await laptop.shows('a@box', 'a draft');
  expect(await laptop.json('explain', 'a@box')).toMatchObject({ composer: 'draft' });

  const held = await laptop.run(['send', 'a@box', 'echo withdrawn', '--json']);
  const { id } = JSON.parse(held.stdout);
  expect(held.code).toBe(3);
  await expect
    .poll(() => laptop.json('inbox'))
    .toMatchObject([{ id, agent: 'a@box', state: 'held' }]);
  await laptop.ok('cancel', id);
  expect((await laptop.run(['send', 'a@box', 'echo $((6 * 7))'])).code).toBe(3);
  // The box delivers it while the laptop is away.
  box.network.cut();
  await box.machine.ok('keys', 'a', 'C-u');
  await box.machine.shows('a', /^42$/m);
  box.network.restore();

  await laptop.ok('report', 'a@box', 'start');
  await laptop.ok('report', 'a@box', 'stop', '--answer', 'forty-two');
  expect(await laptop.json('wait', 'a@box')).toMatchObject({
    outcome: 'done',
    answer: 'forty-two',
  });
  expect(await laptop.json('result', 'a@box')).toEqual({ answer: 'forty-two' });
  recording.child.kill('SIGINT');
  const { stdout } = await recording.done;
  expect(stdout).toContain('a draft');
  expect(await laptop.ok('read', 'a@box')).not.toContain('withdrawn');
});

test('a worktree is made, compared, undone, merged and removed on the box', async () => {
  const laptop = new Sandbox();
  const box = await DevBox.addedTo(laptop);
  const project = Checkout.create(box.machine, { old: '' });
  const work = 'echo new >file && git add file && git commit -qm Add && echo committed && cat';
  const { cwd } = await laptop.spawn(
    'a@box',
    ['sh', '-c', work],
    ['--cwd', project.path, '--worktree'],
  );
  await laptop.shows('a@box', 'committed');
  expect((await laptop.json('diff', 'a@box')).files).toMatchObject([
    { path: 'file', status: 'added' },
  ]);
  await laptop.ok('report', 'a@box', 'start');
  // It waits for the checkpoint, however busy the machine is.
  await laptop.ok('diff', 'a@box', '--turn', 'last');
  new Checkout(box.machine, cwd).write({ file: 'spoilt\n' });
  await laptop.ok('report', 'a@box', 'stop');
  expect((await laptop.json('undo', 'a@box')).files).toEqual(['file']);
  await laptop.ok('merge', 'a@box', '--squash');
  expect(project.read('file')).toBe('new\n');
  await laptop.ok('rm', 'a@box');
  expect(project.git('worktree', 'list').split('\n')).toHaveLength(1);
});

test('the MCP tools reach a box', async () => {
  const laptop = new Sandbox();
  await DevBox.addedTo(laptop);
  const client = new Client({ name: 'test', version: '1' });
  const args = [AGENTS_BIN, 'mcp', '--allow-shell'];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, env: laptop.env }),
  );
  onTestFinished(() => client.close());
  const call = async (name, input) =>
    (await client.callTool({ name, arguments: input })).content[0].text;

  await call('spawn_agent', { name: 'a@box', kind: 'shell' });
  await call('send_to_agent', { agent: 'a@box', text: 'echo $((6 * 7))', wait: true });
  expect(await call('read_agent', { agent: 'a@box' })).toContain('42');
  await expect.poll(() => call('list_agents', {})).toContain('"agent":"a@box"');
});

test('a send whose reply is lost is asked again and delivered once, and its wait carries on', async () => {
  const laptop = new Sandbox();
  const box = await DevBox.addedTo(laptop);
  await laptop.spawn('a@box');
  const fleet = await Fleet.open(laptop.home);
  onTestFinished(() => fleet.close());
  const located = await fleet.locate('a@box');

  box.network.freeze('replies');
  const posted = postMessage(located, 'echo once >>log');
  await box.machine.shows('a', 'echo once');
  box.network.cut();
  box.network.restore();
  await followMessage(located, (await posted).id, {});

  await box.machine.ok('report', 'a', 'start');
  const waiting = waitForTurn(located, {});
  // Requests are served in order, so the wait has been made once two more have been answered.
  for (let n = 0; n < 2; n++) await located.broker.call('status', {});
  box.network.cut();
  await box.machine.ok('report', 'a', 'stop', '--answer', 'while you were away');
  box.network.restore();
  expect(await waiting).toMatchObject({ outcome: 'done', answer: 'while you were away' });
  expect(readFileSync(join(box.machine.env.HOME, 'log'), 'utf8')).toBe('once\n');
});

test('a box that never answers is listed as unreachable, and holds up no local verb', async () => {
  const laptop = new Sandbox();
  const box = await DevBox.addedTo(laptop);
  await laptop.spawn('far@box');
  box.network.freeze();
  const tried = box.network.attempts;
  await laptop.spawn('near');
  await laptop.ok('send', 'near', 'true');
  expect(box.network.attempts).toBe(tried);

  const { stdout, stderr } = await laptop.run(['ls', '--json']);
  expect(JSON.parse(stdout)).toMatchObject([
    { name: 'far', status: 'unreachable' },
    { name: 'near' },
  ]);
  expect(stderr).toContain('box is unreachable: no answer');
  expect(await laptop.json('host', 'ls')).toMatchObject([{ state: 'unreachable' }]);
  await expect.poll(() => box.clients()).toEqual([]);
  await laptop.ok('host', 'rm', 'box');
  expect(await laptop.json('ls')).toHaveLength(1);
});

test("a box's replies are checked, and its text is printed as text", async () => {
  const laptop = new Sandbox();
  const box = await DevBox.addedTo(laptop);
  const agent = await laptop.spawn('a@box');
  await box.machine.ok('broker', 'stop');
  const odd = 'x\x1b]0;title\x07\x9b2Jy';
  const replies = {
    '/list': [200, [{ ...agent, host: 'local', cwd: odd, notice: odd }]],
    '/read': [200, { text: odd }],
    '/kill': [422, { code: 'failed', message: odd, hint: odd }],
    '/result': [200, { answer: 7 }],
  };
  const server = createServer(({ url }, response) => {
    const [status, body] = replies[url] ?? [200, {}];
    response.writeHead(status, PROTOCOL_HEADERS).end(JSON.stringify(body));
  });
  await once(server.listen(box.machine.home.socket), 'listening');
  onTestFinished(() => void server.close());

  for (const args of [['ls'], ['read', 'a@box'], ['kill', 'a@box']]) {
    const output = () => laptop.run(args).then(({ stdout, stderr }) => stdout + stderr);
    await expect.poll(output).toMatch(/^[\n\P{Cc}]*xy[\n\P{Cc}]*$/u);
  }
  expect((await laptop.run(['result', 'a@box'])).stderr).toContain('gave a bad reply to result');
});

test('one connection carries thousands of calls, and keys pass a paste that nobody reads', async () => {
  const laptop = new Sandbox();
  const box = await DevBox.addedTo(laptop);
  const deaf = await laptop.spawn('deaf@box', [
    'sh',
    '-c',
    'stty raw -echo; echo ready; exec sleep 600',
  ]);
  await laptop.spawn('a@box');
  await laptop.shows('deaf@box', 'ready');
  const fleet = await Fleet.open(laptop.home);
  onTestFinished(() => fleet.close());
  const broker = await fleet.broker('box');
  const connected = box.network.attempts;

  const notices = [];
  const link = new InputLink(broker, deaf, { notice: ({ kind }) => notices.push(kind) });
  link.write(Buffer.alloc(MAX_PASTE_BYTES, 'x'));
  for (let batch = 0; batch < 40; batch++)
    await Promise.all(Array.from({ length: 50 }, () => broker.call('status', {})));
  await expect.poll(() => notices).toEqual(['backpressure']);
  await broker.call('keys', { agent: { name: 'a' }, literal: 'still here' });
  await box.machine.shows('a', 'still here');
  await link.close();
  expect(box.network.attempts).toBe(connected);
});

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { killBroker } from '../support/processes';
import { AGENTS_BIN, Sandbox } from '../support/sandbox';

const REPORTER = fileURLToPath(new URL('../support/reporter.js', import.meta.url));

/** A broker with `helper`, an agent that answers in capitals, and a server that runs in `lead`. */
async function connect(...flags) {
  const box = new Sandbox();
  mkdirSync(box.home.state);
  writeFileSync(box.home.configFile, '[kinds.caps]\ncommand = "reporter"\nprompt = "^ask> "');
  await box.spawn('helper', ['node', REPORTER]);
  const lead = await box.spawn('lead');
  await expect.poll(() => box.agent('helper')).toMatchObject({ kind: 'caps', composer: 'empty' });

  const inside = {
    AGENTS_NAME: 'lead',
    AGENTS_INSTANCE: lead.instance,
    AGENTS_SOCKET: box.home.socket,
  };
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(() => client.close());
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [AGENTS_BIN, 'mcp', ...flags],
      cwd: box.env.HOME,
      env: { ...box.env, ...inside, PATH: `${box.dir}:${box.env.PATH}` },
    }),
  );
  const text = async (name, input, options, fails = false) => {
    const result = await client.callTool({ name, arguments: input }, undefined, options);
    expect(!!result.isError, result.content[0].text).toBe(fails);
    return result.content[0].text;
  };
  return {
    ...{ box, client, text },
    call: async (name, input = {}, options = {}) => JSON.parse(await text(name, input, options)),
    refusal: (name, input) => text(name, input, {}, true),
  };
}

test('the tools list, ask and read, in the present name of the sender', async () => {
  const { box, client, call, text } = await connect();
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual([
    ...['list_agents', 'spawn_agent', 'send_to_agent', 'wait_for_agent'],
    ...[
      'get_agent_result',
      'read_agent',
      'get_agent_diff',
      'cancel_message',
      'wait_for_any',
      'get_history',
      'continue_messages',
    ],
  ]);
  await box.ok('rename', 'lead', 'boss');
  expect((await call('list_agents')).agents).toMatchObject([
    { agent: 'helper', kind: 'caps', status: 'idle' },
    { agent: 'boss', self: true },
  ]);
  const agent = 'helper';
  const answer = '[FROM BOSS] HELLO';
  expect(await call('get_agent_result', { agent })).toEqual({ answer: null });
  const sent = await call('send_to_agent', { agent, text: 'hello', wait: true });
  expect(sent).toMatchObject({ state: 'delivered', outcome: 'done', answer });
  expect(await call('get_agent_result', { agent })).toEqual({ answer });
  expect(await call('wait_for_agent', { agent })).toMatchObject({ outcome: 'done', answer });
  expect(await text('read_agent', { agent })).toContain('ask> [from boss] hello');
});

test("only the caller's own messages can be withdrawn, also after it is renamed", async () => {
  const { box, call, refusal } = await connect();
  await box.ok('keys', 'helper', '--literal', 'half typed');
  const theirs = JSON.parse((await box.run(['send', 'helper', 'mine', '--json'])).stdout);
  const own = await call('send_to_agent', { agent: 'helper', text: 'first' });
  await box.ok('rename', 'lead', 'boss');
  expect(await refusal('cancel_message', { id: theirs.id })).toContain('from a person');
  await call('cancel_message', { id: own.id });
  const states = Object.fromEntries((await box.json('inbox')).map(({ id, state }) => [id, state]));
  expect(states).toEqual({ [theirs.id]: 'held', [own.id]: 'cancelled' });
  expect(await refusal('read_agent', { agent: 'hepler' })).toContain('Did you mean helper?');
});

test('a failure pauses my messages until I continue them, and the history has it all', async () => {
  const { box, call } = await connect();
  const agent = 'helper';
  const first = await call('send_to_agent', { agent, text: 'slow fail' });
  const second = await call('send_to_agent', { agent, text: 'next' });
  writeFileSync(join(box.env.HOME, 'go'), '');
  expect(await call('wait_for_agent', { agent, message: second.id })).toMatchObject({
    outcome: 'paused',
  });
  await box.spawn('busy', ['cat']);
  await box.ok('report', 'busy', 'start');
  expect(await call('wait_for_any', { agents: ['busy', agent] })).toMatchObject({
    ended: [{ agent, outcome: 'failed', failure: 'it was told to' }],
  });
  await call('continue_messages', { agent });
  const answer = '[FROM LEAD] NEXT';
  expect(await call('wait_for_agent', { agent, message: second.id })).toMatchObject({ answer });
  expect((await call('get_history', { agent })).turns).toMatchObject([
    { turn: 1, message: first.id, from: 'lead', outcome: 'failed' },
    { turn: 2, message: second.id, answer },
  ]);
  expect(await call('get_agent_result', { agent, message: first.id })).toEqual({
    answer: null,
    failure: 'it was told to',
  });
});

test('a message is held behind a draft, and can be cancelled or waited for', async () => {
  const { box, call, refusal } = await connect();
  const agent = 'helper';
  await box.ok('keys', agent, '--literal', 'half typed');
  const first = await call('send_to_agent', { agent, text: 'first' });
  const second = await call('send_to_agent', { agent, text: 'second' });
  expect(second).toMatchObject({ state: 'held', reason: expect.stringContaining('draft') });
  expect(await call('cancel_message', { id: first.id })).toMatchObject({ state: 'cancelled' });
  expect(await refusal('wait_for_agent', { agent, message: first.id })).toContain('cancelled');

  const wait = (timeout) => call('wait_for_agent', { agent, message: second.id, timeout });
  expect(await wait(0)).toMatchObject({ outcome: 'timeout', state: 'held' });
  const waiting = wait(60);
  await box.ok('keys', agent, 'Enter');
  expect(await waiting).toMatchObject({ outcome: 'done', answer: '[FROM LEAD] SECOND' });
  expect(await box.ok('read', agent)).not.toContain('first');
});

test('a long wait reports progress and can be cancelled, and the turn goes on', async () => {
  const { box, call } = await connect();
  const cancel = new AbortController();
  const onprogress = ({ progress }) => progress > 1 && cancel.abort(new Error('enough'));
  const input = { agent: 'helper', text: 'slow', wait: true };
  const sending = call('send_to_agent', input, { onprogress, signal: cancel.signal });
  await expect(sending).rejects.toThrow('enough');
  await box.shows('helper', 'slow');
  writeFileSync(join(box.env.HOME, 'go'), '');
  const end = await call('wait_for_agent', { agent: 'helper' });
  expect(end).toMatchObject({ answer: '[FROM LEAD] SLOW' });
});

test('a call that is under way gets its answer through a kill and a restart of the broker', async () => {
  const { box, call } = await connect();
  const sending = call('send_to_agent', { agent: 'helper', text: 'slow', wait: true });
  await expect.poll(() => box.agent('helper')).toMatchObject({ status: 'working', turns: 1 });
  const waiting = call('wait_for_agent', { agent: 'helper' });
  await killBroker(box);
  await box.ok('broker', 'restart');
  writeFileSync(join(box.env.HOME, 'go'), '');
  const end = { outcome: 'done', answer: '[FROM LEAD] SLOW' };
  expect(await Promise.all([sending, waiting])).toMatchObject([end, end]);
  expect(await box.json('inbox')).toMatchObject([{ state: 'delivered' }]);
});

test('without --allow-shell there is no way to a shell, nor to flags of an agent', async () => {
  const { box, refusal } = await connect();
  await box.spawn('sh');
  expect(await refusal('send_to_agent', { agent: 'sh', text: 'ls' })).toMatch(/not a coding agent/);
  for (const input of [
    { kind: 'shell' },
    { kind: 'bash' },
    { kind: 'pi' },
    { kind: 'cline' },
    { kind: 'caps' },
    { command: ['bash'] },
    { command: ['bash'], kind: 'claude' },
    { command: ['./claude'] },
    { command: ['claude', '--dangerously-skip-permissions'] },
  ]) {
    expect(await refusal('spawn_agent', { name: 'x', ...input })).toContain('--allow-shell');
  }
  const claude = { name: 'x', kind: 'claude' };
  expect(await refusal('spawn_agent', { ...claude, model: '--yolo' })).toContain('model');
  expect(await refusal('spawn_agent', { ...claude, env: { A: 'b' } })).toContain('env');
  expect(await refusal('spawn_agent', { ...claude, prompt: ' ' })).toContain('empty');
  expect(await refusal('send_to_agent', { agent: 'helper', text: 'x', raw: true })).toMatch(/raw/);
  expect(await refusal('spawn_agent', { name: 'x', kind: 'crush', model: 'm' })).toMatch(
    /no model/,
  );
  await box.spawn('pi', ['cat'], ['--kind', 'pi']);
  expect(await refusal('send_to_agent', { agent: 'pi', text: 'ls' })).toMatch(/without asking/);
  expect(await box.json('ls')).toHaveLength(4);
  expect(await box.json('inbox')).toEqual([]);
});

test('a known kind starts with its model, and its prompt stays off the command line', async () => {
  const { box, call } = await connect();
  writeFileSync(join(box.dir, 'gemini'), '#!/bin/sh\ncat', { mode: 0o755 });
  const input = { name: 'g', kind: 'gemini', model: 'flash', prompt: '--yolo' };
  const { message } = await call('spawn_agent', input);
  expect((await box.agent('g')).command).toEqual(['gemini', '--model', 'flash']);
  expect(await box.json('inbox')).toMatchObject([{ id: message, from: 'lead', text: '--yolo' }]);
});

test('a kind that asks only when told to is told to', async () => {
  const { box, call } = await connect();
  writeFileSync(join(box.dir, 'qwen'), '#!/bin/sh\ncat', { mode: 0o755 });
  await call('spawn_agent', { name: 'q', kind: 'qwen' });
  expect((await box.agent('q')).command).toEqual(['qwen', '--approval-mode', 'default']);
});

test('--allow-shell starts a shell and sends to it, but never waits for the caller', async () => {
  const { call, refusal } = await connect('--allow-shell');
  await call('spawn_agent', { name: 'sh', kind: 'shell' });
  const sent = await call('send_to_agent', { agent: 'sh', text: 'echo $((6 * 7))', wait: true });
  expect(sent).toMatchObject({ outcome: 'quiet', screen: expect.stringMatching(/^42$/m) });
  expect(await refusal('wait_for_agent', { agent: 'lead' })).toContain('itself');
  const own = { agent: 'lead@local', text: 'x', wait: true };
  expect(await refusal('send_to_agent', own)).toContain('itself');
  expect(await refusal('read_agent', { agent: 'a@nowhere' })).toContain('no host named nowhere');
});

test('the server outlives its broker, and ends with its input even in a wait', async () => {
  const { box, call } = await connect();
  await box.ok('broker', 'stop');
  expect((await call('list_agents')).agents).toMatchObject([
    { status: 'gone' },
    { status: 'gone' },
  ]);

  await box.spawn('busy', ['cat']);
  await box.ok('report', 'busy', 'start');
  const request = (id, method, params) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
  const input = [
    request(1, 'server/discover'),
    'not JSON',
    request(2, 'tools/call', { name: 'wait_for_agent', arguments: { agent: 'busy' } }),
    request(3, 'tools/call', { name: 'list_agents' }),
  ].join('\r\n');
  const { code, stdout } = await box.run(['mcp'], { input: `${input}\n` });
  expect(code).toBe(0);
  const replies = stdout.trim().split('\n');
  expect(replies.map((line) => JSON.parse(line))).toMatchObject([
    { id: 1, error: { code: -32601 } },
    { id: 3, result: { content: [{ text: expect.stringContaining('busy') }] } },
  ]);
});

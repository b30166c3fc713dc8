import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { MAX_AGENTS, MAX_BODY_BYTES } from '../../../src/protocol/limits';
import { routes } from '../../../src/protocol/routes';
import { clientOf } from '../../support/clients';
import { Sandbox } from '../../support/sandbox';

function post(box, path, body, headers = {}) {
  return new Promise((resolve, reject) => {
    const sent = request(
      { socketPath: box.home.socket, method: 'POST', path, headers, agent: false },
      async (response) => resolve({ status: response.statusCode, ...(await json(response)) }),
    ).on('error', reject);
    if (body === undefined) sent.flushHeaders();
    else sent.end(body);
  });
}

test('a bad request is answered with its cause, and harms no agent', async () => {
  const box = new Sandbox();
  const { instance } = await box.spawn('a');
  const spawn = (fields) => JSON.stringify({ name: 'b', command: ['sh'], ...fields });
  const cases = [
    ['/spawn', '{"name":', 400, /not valid JSON/],
    ['/spawn', 'null', 400, /expected object/],
    ['/spawn', spawn({ name: '-x' }), 400, /name: a name is/],
    ['/spawn', spawn({ command: [] }), 400, /command/],
    ['/spawn', spawn({ command: ['sh\0x'] }), 400, /NUL/],
    ['/spawn', spawn({ size: { cols: 1001, rows: 24 } }), 400, /1000x500/],
    ['/constructor', '{}', 422, /no route/],
  ];
  for (const [path, body, status, cause] of cases) {
    expect(await post(box, path, body)).toMatchObject({
      status,
      message: expect.stringMatching(cause),
    });
  }
  expect(await post(box, '/list', '{}', { 'agents-protocol': '99' })).toMatchObject({
    code: 'protocol',
  });
  expect(await box.json('ls')).toMatchObject([{ instance, exitCode: null }]);
});

test('every route refuses a long body before it has been sent', async () => {
  const box = new Sandbox();
  await box.ok('broker', 'start');
  for (const route of Object.keys(routes)) {
    const reply = await post(box, `/${route}`, undefined, { 'content-length': MAX_BODY_BYTES + 1 });
    expect(reply, route).toMatchObject({ status: 413, message: expect.stringContaining('1 MiB') });
  }
  const chunked = { 'transfer-encoding': 'chunked' };
  expect(await post(box, '/list', ' '.repeat(MAX_BODY_BYTES + 1), chunked)).toMatchObject({
    status: 413,
  });
});

test('racing spawns get one agent for a name, and no more than the limit', async () => {
  const box = new Sandbox();
  await box.ok('broker', 'start');
  const spawnAll = async (names) => {
    const spawns = names.map((name) =>
      clientOf(box).call('spawn', { name, command: ['true'] }, { timeoutMs: 100_000 }),
    );
    return (await Promise.allSettled(spawns)).flatMap(({ reason }) => reason?.code ?? []);
  };
  expect(await spawnAll(['a', 'a', 'a'])).toEqual(['conflict', 'conflict']);
  expect(await spawnAll(Array.from({ length: MAX_AGENTS + 1 }, (_, i) => `n${i}`))).toEqual([
    'limit',
    'limit',
  ]);
  expect(await box.json('ls')).toHaveLength(MAX_AGENTS);
});

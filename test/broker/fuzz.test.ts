import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { routes } from '../../src/protocol/routes';
import { clientOf } from '../support/clients';
import { Sandbox } from '../support/sandbox';

/** These would do what they are asked, to the test's own broker or to this machine. */
const ACTING = /^(stop|spawn|resume|kill|remove|merge)|host/i;

test('no request, frame or garbage on the socket ends the broker or is an internal error', async () => {
  const box = new Sandbox();
  await box.run(['broker', 'start'], { env: { NODE_OPTIONS: '--max-old-space-size=128' } });
  const [bystander, target] = [
    await box.spawn('bystander'),
    await box.spawn('target', ['sh', '-c', 'stty raw; cat']),
  ];
  const broker = clientOf(box);

  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.maxSafeInteger(),
    fc.string({ unit: 'binary' }),
  );
  const requests = Object.entries(routes)
    .filter(([name]) => !ACTING.test(name))
    .map(([name, { request }]) => {
      const fields = Object.fromEntries(
        Object.keys(request.shape ?? {}).map((key) => [key, value]),
      );
      return fc.tuple(fc.constant(name), fc.record(fields, { requiredKeys: [] }));
    });
  const answered = fc.asyncProperty(fc.oneof(...requests), async ([name, body]) => {
    const call = broker.call(name, { ...body, agent: { id: target.id } }, { timeoutMs: 500 });
    expect(
      await call.then(
        () => 'ok',
        ({ code }) => code,
      ),
    ).not.toMatch(/internal|unreachable/);
  });
  await fc.assert(answered, { numRuns: 300 });

  const frame = fc.oneof(
    fc.uint8Array(),
    fc.json(),
    fc
      .record({
        type: fc.constantFrom('size', 'received', 'focus'),
        size: value,
        bytes: value,
        take: value,
      })
      .map((each) => JSON.stringify(each)),
  );
  const survived = fc.asyncProperty(
    fc.constantFrom('input', 'output', 'events'),
    fc.array(frame),
    fc.uint8Array(),
    async (path, frames, garbage) => {
      const stream = connect(box.home.socket);
      const url = `ws://broker/${path}?id=${target.id}&instance=${target.instance}`;
      const socket = new WebSocket(url, { createConnection: () => stream }).on('error', () => {});
      await once(socket, 'open');
      for (const each of frames) socket.send(each);
      stream.end(garbage);
      connect(box.home.socket)
        .on('error', () => {})
        .resume()
        .end(garbage);
      await new Promise((resolve) => socket.on('close', resolve));
    },
  );
  await fc.assert(survived, { numRuns: 60 });

  await box.ok('keys', 'bystander', 'echo $((6*7))', 'Enter');
  await box.shows('bystander', '42');
  expect(await box.agent('bystander')).toMatchObject({
    instance: bystander.instance,
    pid: bystander.pid,
  });
  expect(readFileSync(box.home.log, 'utf8')).not.toContain('failed');
});

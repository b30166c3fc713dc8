import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { routes } from '../../../src/protocol/routes';
import { clientOf } from '../../support/clients';
import { Sandbox } from '../../support/sandbox';
import { valuesOf } from '../../support/schema-values';

/** These would do what they are asked, to the test's own broker or to this machine. */
const ACTING = /^(stop|restart|spawn|resume|kill|remove|merge)|host|install|tmux/i;
const VALID_REQUESTS = 8;
/** A reply that fits its schema, or a refusal from the route itself. */
const ANSWERED =
  /^ok$|^(usage|not_found|conflict|not_running|too_large|unsupported|failed|limit): |^bad_request: (?!bad )/;

test('no request, frame or garbage on the socket ends the broker, is an internal error or goes unanswered', async () => {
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
  const message = fc.constantFrom('m1', 'm2', 'm3');
  const known = {
    agent: fc.constantFrom({ id: target.id }, { instance: target.instance }),
    instance: fc.constant(target.instance),
    ...{ id: message, message },
    // A wait must end by itself, since no answer is a failure.
    timeoutMs: fc.nat(20),
  };
  for (const [name, { request, response }] of Object.entries(routes)) {
    if (ACTING.test(name)) continue;
    const shaped = valuesOf(request, known);
    const isValid = (body) => request.safeParse(body).success;
    const valid = fc.sample(shaped, 500).filter(isValid).slice(0, VALID_REQUESTS);
    expect(valid, `the requests for ${name} that its schema accepts`).toHaveLength(VALID_REQUESTS);
    const field = fc.constantFrom('unknown', ...Object.keys(request.shape ?? {}));
    const spoilt = fc
      .tuple(shaped, field, value)
      .map(([body, key, junk]) => ({ ...body, [key]: junk }));
    for (const body of [
      ...valid,
      ...fc
        .sample(spoilt, 40)
        .filter((each) => !isValid(each))
        .slice(0, 3),
    ]) {
      const outcome = await broker.call(name, body).then(
        (reply) => response.safeParse(reply).error?.message ?? 'ok',
        ({ code, message }) => `${code}: ${message}`,
      );
      const expected = isValid(body) ? ANSWERED : /^bad_request: bad /;
      expect(outcome, `${name} ${JSON.stringify(body)}`).toMatch(expected);
    }
  }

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

import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findEndpoint } from '../../../../src/broker/hosts/relay/endpoint';
import { Sandbox } from '../../../support/sandbox';

const KEY = 'br_secret';

/** A server that gives every request the reply that it was last told to. */
async function answering() {
  const stub = { status: 200, body: '', headers: {}, keys: [] };
  const server = createServer((request, response) => {
    stub.keys.push(request.headers['x-api-key']);
    response.writeHead(stub.status, stub.headers).end(stub.body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(stub, { url: `http://127.0.0.1:${server.address().port}` });
}

async function refusal(box, target, key = KEY) {
  const env = { RELAY_BROKER_API_KEY: key };
  const { code, stderr } = await box.run(['host', 'add', 'r', '--relay', target], { env });
  expect(stderr).not.toContain(KEY);
  expect(stderr.trimEnd().split('\n').length).toBeLessThanOrEqual(2);
  return `${code} ${stderr.split('\n')[0]}`;
}

test("each of Relay's ways to fail gives one clear line, and adds no host", async () => {
  const [box, stub] = [new Sandbox(), await answering()];
  for (const [status, body, line] of [
    [401, { error: { code: 'unauthorized', message: 'no' } }, 'r does not accept the key'],
    [504, { code: 'worker_timeout', message: 'too slow' }, 'r says: too slow'],
    [500, { success: false, error: `bad\n\x1b[2J${KEY}` }, 'r says: bad [key]'],
    [200, { success: false, agents: [] }, 'r says: the request failed (HTTP 200)'],
    [422, 'not what was expected', 'r says: not what was expected'],
    [503, 'Service Unavailable', 'r is still starting'],
  ]) {
    Object.assign(stub, { status, body: typeof body === 'string' ? body : JSON.stringify(body) });
    expect(await refusal(box, stub.url)).toBe(`1 agents: the Relay broker ${line}`);
  }
  Object.assign(stub, { status: 200, body: '<html>' });
  expect(await refusal(box, stub.url)).toContain('does not answer as a Relay broker does');
  expect(await box.json('host', 'ls')).toEqual([]);
});

test("a file's key goes to that file's URL, and nowhere that it redirects to", async () => {
  const [box, stub, other] = [new Sandbox(), await answering(), await answering()];
  Object.assign(stub, { status: 307, headers: { location: other.url } });
  writeFileSync(join(box.dir, 'connection.json'), JSON.stringify({ url: stub.url, api_key: KEY }));
  expect(await refusal(box, box.dir, 'from-the-environment')).toContain('HTTP 307');
  expect([stub.keys, other.keys]).toEqual([[KEY], []]);
});

test('a bad folder, file or URL is refused by its cause', async () => {
  const [box, { url, keys }] = [new Sandbox(), await answering()];
  expect(await refusal(box, box.dir)).toMatch(/^1 .* has no connection\.json/);
  writeFileSync(join(box.dir, 'connection.json'), `{"api_key": ${KEY}}`);
  expect(await refusal(box, box.dir)).toMatch(/^1 .*connection\.json is not JSON/);
  expect(await refusal(box, url, '')).toMatch(/^2 .* needs its key in RELAY_BROKER_API_KEY/);
  expect(await refusal(box, url, `${KEY}\nmore`)).toMatch(/^2 .* not one line/);
  expect(await refusal(box, `${url}/?api_key=${KEY}`)).toMatch(/^2 .* may not hold/);
  expect(await refusal(box, url.replace('http', 'ftp'))).toMatch(/^2 .* not an http or https URL/);
  expect(keys).toEqual([]);
});

test('a connection file may have a BOM and CRLF', async () => {
  const { dir } = new Sandbox();
  const content = `\ufeff{\r\n"url": "http://127.0.0.1:1",\r\n\r\n"api_key": "${KEY}"}\r\n`;
  writeFileSync(join(dir, 'connection.json'), content);
  expect(await findEndpoint({ target: dir })).toMatchObject({ key: KEY, url: { port: '1' } });
});

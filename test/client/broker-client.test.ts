import { Duplex } from 'node:stream';
import { expect, test } from 'vitest';
import { BrokerClient } from '../../src/client/broker-client';
import { localTransport } from '../../src/client/local-broker';
import { Sandbox } from '../support/sandbox';

test('nothing is written after a request, since the broker may have answered and closed', async () => {
  const box = new Sandbox();
  await box.spawn('a');
  const transport = localTransport(box.home);
  const writes = [];
  const connect = async (signal) => {
    const socket = await transport.connect(signal);
    const watched = new Duplex({
      read() {},
      write(chunk, _encoding, done) {
        writes.push(chunk.toString());
        socket.write(chunk, done);
      },
    });
    socket.on('data', (chunk) => watched.push(chunk)).on('end', () => watched.push(null));
    return watched;
  };
  const client = new BrokerClient(Object.assign(Object.create(transport), { connect }));
  const request = { agent: { name: 'a' } };
  expect(await client.call('get', request)).toMatchObject({ name: 'a' });
  expect(writes.at(-1)).toBe(JSON.stringify(request));
});

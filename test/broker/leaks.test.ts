import { expect, test } from 'vitest';
import { clientOf, drive, view } from '../support/clients';
import { filesOf, probed, resourcesOf } from '../support/resources';
import { Sandbox } from '../support/sandbox';

test('after 500 agents have come and gone, the broker holds what it held before', async () => {
  const box = new Sandbox();
  await box.run(['broker', 'start'], { env: probed(box) });
  const broker = clientOf(box);
  const { pid } = await broker.call('status', {});
  const cycle = async (name) => {
    const agent = await broker.call('spawn', {
      name,
      command: ['sh', '-c', 'seq 300; cat'],
      callerEnv: box.env,
    });
    const links = [view(box, agent).link, drive(box, agent).link];
    await expect
      .poll(() => links.map(({ state }) => state.phase), { interval: 5 })
      .toEqual(['live', 'live']);
    await broker.call('remove', { agent: { name } });
    for (const link of links) await link.close();
  };
  const round = () => Promise.all(Array.from({ length: 25 }, (_, i) => cycle(`a${i}`)));
  const held = async () => ({ ...(await resourcesOf(box, pid)), files: filesOf(box).length });

  await round();
  await expect.poll(held).toMatchObject({ timers: 0, children: 1 });
  const before = await held();
  for (let i = 0; i < 20; i++) await round();
  await expect.poll(held).toEqual({
    heapMb: expect.toSatisfy((mb) => mb < before.heapMb + 3),
    descriptors: expect.toSatisfy((count) => count <= before.descriptors),
    timers: 0,
    // The keeper.
    children: 1,
    files: before.files,
  });
});

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { clientOf } from '../support/clients';
import { killWithKeeper } from '../support/processes';
import { filesOf } from '../support/resources';
import { BASH, Sandbox } from '../support/sandbox';

/** When to kill: so many milliseconds after so many acknowledgements, whatever the machine's speed. */
const MOMENTS = fc.sample(fc.tuple(fc.nat(8), fc.nat(60)), { numRuns: 100, unbiased: true });

test(
  'through 100 SIGKILLs of the broker and its keeper under load, nothing acknowledged is lost and no message runs twice',
  { timeout: 900_000 },
  async () => {
    const box = new Sandbox();
    await box.spawn('sh', BASH);
    const broker = clientOf(box);
    const file = join(box.env.HOME, 'ran');
    const ran = () => (existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : []);
    const states = new Map();
    let count = 0;

    for (const [acknowledgements, delay] of MOMENTS) {
      await broker.call('resume', { agent: { name: 'sh' }, named: true, callerEnv: box.env });
      const [agents, messages] = [[], []];
      const untilKilled = async (acknowledged, act) => {
        try {
          for (;;) acknowledged.push(await act(`item-${String(++count).padStart(6, '0')}`));
        } catch (error) {
          expect(error.code, error.message).toBe('unreachable');
        }
      };
      const load = [
        untilKilled(agents, (name) => broker.call('spawn', { name, command: ['true'] })),
        untilKilled(messages, async (id) => {
          await broker.call('send', { agent: { name: 'sh' }, id, text: `echo ${id} >> ran` });
          // Every other one is seen through, so that kills also fall in mid-delivery.
          if (messages.length % 2)
            await broker.call('follow', { id, timeoutMs: 200 }).catch(() => {});
          return id;
        }),
      ];
      await expect
        .poll(() => agents.length + messages.length, { interval: 1 })
        .toBeGreaterThanOrEqual(acknowledgements);
      await sleep(delay);
      await Promise.all([...load, killWithKeeper(box.home)]);

      expect(await box.run(['broker', 'start'])).toMatchObject({ code: 0, stderr: '' });
      await expect.poll(() => filesOf(box).filter((name) => name.endsWith('.tmp'))).toEqual([]);
      const listed = await broker.call('list', {});
      expect(listed.map(({ id }) => id)).toEqual(
        expect.arrayContaining(agents.map(({ id }) => id)),
      );
      const inbox = await broker.call('inbox', {});
      expect(inbox.map(({ id }) => id)).toEqual(expect.arrayContaining(messages));
      for (const { id, state } of inbox) states.set(id, state);
      await Promise.all(listed.slice(1).map(({ id }) => broker.call('remove', { agent: { id } })));
    }

    const withState = (wanted) =>
      [...states].flatMap(([id, state]) => (state === wanted ? id : []));
    expect(ran()).toEqual([...new Set(ran())].sort());
    expect(ran().filter((id) => withState('held').includes(id))).toEqual([]);
    expect(new Set(states.values())).not.toContain('delivering');
    expect(withState('delivered').length).toBeGreaterThan(0);
    expect(withState('unconfirmed').length).toBeGreaterThan(0);
  },
);

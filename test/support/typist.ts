import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect } from 'vitest';
import { postMessage } from '../../src/client/send-message';
import { clientOf, drive } from './clients';

/** Seeded whole numbers below a limit. */
export function dice() {
  const throws = fc.sample(fc.nat(), { numRuns: 9973, unbiased: true });
  let count = 0;
  return (limit) => throws[count++ % throws.length] % limit;
}

/**
 * A person types, pauses, erases and submits, while messages arrive for the same agent. Gives what
 * each has sent, once every message is delivered. The pauses are the person's: nothing waits on them.
 */
export async function raceTypist(box, agent, { messages, wording, paceMs, submit }) {
  const broker = clientOf(box);
  const { link, notices } = drive(box, agent);
  const [typed, sent] = [[], []];
  const states = async () => (await broker.call('inbox', {})).map(({ state }) => state);
  const isOver = async () =>
    sent.length === messages && !(await states()).some((it) => /held|delivering/.test(it));

  const send = async (below) => {
    while (sent.length < messages) {
      const text = wording(`message${sent.length}`);
      await postMessage({ broker, agent: { id: agent.id } }, text);
      sent.push(text);
      await sleep(below(paceMs));
    }
  };
  const type = async (below) => {
    const press = async (keys) => {
      for (const key of keys) {
        link.write(key);
        await sleep(below(40) ? below(12) : below(700));
      }
    };
    while (!(await isOver())) {
      const line = wording(`typed${typed.length}é`);
      const cut = 1 + below(line.length - 1);
      await press(line.slice(0, cut));
      if (below(4) === 0) {
        await press('\x7f'.repeat(cut));
      } else {
        if (below(2)) await press('xy\x7f\x7f');
        await press(line.slice(cut));
        await (submit ? submit(line, () => press('\r')) : press('\r'));
        typed.push(line);
      }
      await sleep(below(3) ? below(paceMs * 3) : 0);
    }
  };
  await Promise.all([send(dice()), type(dice())]);

  const inbox = await broker.call('inbox', {});
  expect(inbox.filter(({ state }) => state !== 'delivered')).toEqual([]);
  expect(notices).toEqual([]);
  return { typed, sent };
}

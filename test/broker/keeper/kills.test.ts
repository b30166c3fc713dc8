// `npm run test:kills` runs this with a thousand kills. `npm test` runs it with a few.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { readScreen } from '../../../src/client/read-screen';
import { sendTo } from '../../../src/client/send-message';
import { processesWith } from '../../../src/system/process-identity';
import { clientOf, drive } from '../../support/clients';
import { isRunningPid, killBroker } from '../../support/processes';
import { BASH, Sandbox } from '../../support/sandbox';
import { dice } from '../../support/typist';

const KILLS = Number(process.env.KILLS ?? 6);
const IS_LONG = KILLS >= 100;
const AGENTS = IS_LONG ? { floods: 3, senders: 5, all: 30 } : { floods: 1, senders: 2, all: 5 };
/** Numbered lines, in bursts of 40 KB. */
const FLOOD = 'i=0; while :; do seq -f %019.0f $((i + 1)) $((i += 2000)); sleep 0.2; done';

test(
  `through ${KILLS} kills of the broker no agent ends, and no message is lost or doubled`,
  { timeout: 120_000 + KILLS * 10_000 },
  async () => {
    const box = new Sandbox();
    await box.ok('broker', 'start');
    const broker = clientOf(box);
    const agents = [];
    for (let n = 0; n < AGENTS.all; n++) {
      const command = n < AGENTS.floods ? ['sh', '-c', FLOOD] : BASH;
      agents.push(
        await broker.call('spawn', {
          name: `a${n}`,
          command,
          cwd: box.env.HOME,
          callerEnv: box.env,
        }),
      );
    }
    const shells = agents.slice(AGENTS.floods);
    const at = ({ id }) => ({ broker, agent: { id } });
    let over = false;

    /** Each sender has shells of its own. The first shares its shell with the typist. */
    const outcomes = new Map();
    const send = async (sender, below) => {
      const own = shells.filter((_, n) => n % AGENTS.senders === sender);
      for (let n = 0; !over; n++) {
        const shell = own[n % own.length];
        const word = `message-${sender}-${n}`;
        const { state } = await sendTo(at(shell), `echo ${word} >> ran`, { timeoutMs: 600_000 });
        outcomes.set(word, state);
        // As a person would: it may have been left on the line, where it would hold the next.
        if (state === 'unconfirmed') await clear(shell);
        await sleep(below(IS_LONG ? 600 : 100));
      }
    };
    const clear = (shell) =>
      expect
        .poll(() => broker.call('keys', { agent: { id: shell.id }, keys: ['C-c'] }))
        .toBeDefined();

    /** Any key may be lost, so whatever is left of a line is harmless: digits, and then Ctrl+U. */
    const { link, notices } = drive(box, shells[0]);
    const type = async (below) => {
      while (!over) {
        for (const key of '1234567'.slice(below(7))) {
          link.write(key);
          await sleep(below(60));
        }
        link.write('\x15');
        await sleep(below(1500));
      }
      await expect.poll(() => link.write('\x15')).toBe(true);
    };

    const gaps = [];
    const kill = async (below) => {
      for (let n = 0; n < KILLS; n++) {
        await sleep(below(700));
        const start = performance.now();
        await killBroker(box);
        gaps.push(performance.now() - start);
      }
    };
    const senders = Array.from({ length: AGENTS.senders }, (_, n) => send(n, dice()));
    await Promise.all([kill(dice()).finally(() => (over = true)), type(dice()), ...senders]);

    const identity = ({ pid, instance }) => ({ pid, instance });
    expect((await broker.call('list', {})).map(identity)).toEqual(agents.map(identity));
    expect(agents.filter(({ pid }) => !isRunningPid(pid))).toEqual([]);

    const withState = (wanted) =>
      [...outcomes].flatMap(([word, state]) => (state === wanted ? word : []));
    const [delivered, unconfirmed] = [withState('delivered'), withState('unconfirmed')];
    const file = join(box.env.HOME, 'ran');
    const ran = () => (existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : []);
    await expect
      .poll(() => ((all) => delivered.filter((word) => !all.has(word)))(new Set(ran())))
      .toEqual([]);
    expect(ran().filter((word) => !outcomes.has(word))).toEqual([]);
    expect(new Set(ran()).size).toBe(ran().length);
    expect(delivered.length + unconfirmed.length).toBe(outcomes.size);
    expect(delivered.length).toBeGreaterThan(0);

    // A line that a lost read has cut is not a number of this length.
    const text = await readScreen(at(agents[0]), { lines: 10_000 });
    const numbers = text.match(/^\d{19}$/gm).map(Number);
    expect(
      numbers.filter((number, n) => number === numbers[n - 1] || number === numbers[n - 2]),
    ).toEqual([]);
    expect(notices.filter((kind) => !['lost', 'restored'].includes(kind))).toEqual([]);
    expect(notices.filter((kind, n) => kind === notices[n - 1])).toEqual([]);

    await box.ok('broker', 'stop');
    await expect.poll(() => processesWith(`AGENTS_HOME=${box.home.state}`)).toEqual([]);
    gaps.sort((a, b) => a - b);
    const [median, longest] = [gaps[gaps.length >> 1], gaps.at(-1)].map(Math.round);
    if (process.env.KILLS)
      console.log({
        kills: KILLS,
        delivered: delivered.length,
        unconfirmed: unconfirmed.length,
        gapMs: { median, longest },
      });
  },
);

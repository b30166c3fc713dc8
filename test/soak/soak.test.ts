import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { sendTo } from '../../src/client/send-message';
import { clientOf, drive, view } from '../support/clients';
import { CuttingProxy } from '../support/cutting-proxy';
import { filesOf, probed, resourcesOf } from '../support/resources';
import { BASH, Sandbox } from '../support/sandbox';
import { dice } from '../support/typist';

const SECONDS = Number(process.env.SOAK_SECONDS ?? 15);
const SAMPLES = 12;
/** A shorter run ends before the scrollbacks and the list of finished messages are full. */
const LEVEL_AFTER_SECONDS = 600;

const STREAM =
  'while :; do printf "\\033[3%dm%s 日本語 line\\033[m\\n" $((RANDOM%8)) $RANDOM{,,,,,,,,,}; read -t 0.3; done';
const FLOOD = 'while :; do seq -f "flood %g of a long and rather dull line" 50000; sleep 3; done';
const named = (prefix, count) => Array.from({ length: count }, (_, i) => `${prefix}${i}`);

test(
  `${SECONDS} s of floods, sends, resizes, stalls and cuts lose nothing and leak nothing`,
  { timeout: (SECONDS + 600) * 1000 },
  async () => {
    const box = new Sandbox();
    await box.run(['broker', 'start'], { env: probed(box) });
    const broker = clientOf(box);
    const { pid } = await broker.call('status', {});
    const idle = await resourcesOf(box, pid);
    const spawn = (name, command) => broker.call('spawn', { name, command, callerEnv: box.env });
    const noisy = await Promise.all([
      ...named('flood', 2).map((name) => spawn(name, ['bash', '-c', FLOOD])),
      ...named('stream', 17).map((name) => spawn(name, ['bash', '-c', STREAM])),
    ]);
    const shells = await Promise.all(named('shell', 10).map((name) => spawn(name, BASH)));
    const proxy = await CuttingProxy.before(box.home.socket);
    const tui = box.terminal(['tui'], { cols: 200, rows: 50, env: probed(box) });
    await tui.waitFor('page 1/');

    const below = dice();
    const pick = (items) => items[below(items.length)];
    const end = performance.now() + SECONDS * 1000;
    // The pauses pace the load. No assertion waits on them.
    const every = async (ms, act) => {
      while (performance.now() < end) await Promise.all([act(), sleep(ms)]);
    };

    const sent = new Map(shells.map(({ name }) => [name, []]));
    const samples = [];
    await Promise.all([
      every(200, async () => {
        const { name } = pick(shells);
        const line = String(sent.get(name).length);
        sent.get(name).push(line);
        const outcome = await sendTo({ broker, agent: { name } }, `echo ${line} >> ${name}`, {
          timeoutMs: 60_000,
        });
        expect(outcome.state, outcome.reason).toBe('delivered');
      }),
      every(500, async () => {
        const agent = pick(noisy);
        const links = [view(box, agent, false).link, drive(box, agent, false).link];
        links[1].setSize({ cols: 40 + below(120), rows: 10 + below(40) }, true);
        await sleep(below(1000));
        for (const link of links) await link.close();
      }),
      every(1000, async () => {
        await spawn('passing', ['sh', '-c', 'seq 2000; cat']);
        await broker.call('read', { agent: { id: pick(noisy).id }, lines: 2000 });
        await broker.call('remove', { agent: { name: 'passing' } });
      }),
      every(3000, () => {
        tui.type(pick(['\x1do', '\x1dz', '\x1d ', '\x1do']));
        if (below(3) === 0) tui.resize(150 + below(51), 40 + below(11));
        tui.output = '';
      }),
      every(7000, () => {
        proxy[pick(['cut', 'cut', 'freeze'])](pick(['/input', '/output', '/events']));
        proxy.restore();
        proxy.requests.length = 0;
      }),
      every((SECONDS * 1000) / SAMPLES, async () => {
        const { heapMb: tuiHeapMb } = await resourcesOf(box, tui.pty.pid);
        samples.push({ ...(await resourcesOf(box, pid)), files: filesOf(box).length, tuiHeapMb });
      }),
    ]);

    for (const [name, lines] of sent) {
      if (lines.length)
        await expect
          .poll(() => readFileSync(join(box.env.HOME, name), 'utf8'))
          .toBe(`${lines.join('\n')}\n`);
    }
    if (SECONDS >= LEVEL_AFTER_SECONDS) {
      console.table(
        samples.map((sample) =>
          Object.fromEntries(
            Object.entries(sample).map(([key, value]) => [key, Math.round(value)]),
          ),
        ),
      );
      console.log(`${[...sent.values()].flat().length} messages, each delivered once and in order`);
      const peak = (key, from, to) =>
        Math.max(...samples.slice(from, to).map((sample) => sample[key]));
      for (const key of Object.keys(samples[0])) {
        expect(peak(key, 9), key).toBeLessThanOrEqual(peak(key, 4, 9) * 1.1 + 10);
      }
    }

    tui.type('\x1dd');
    expect(await tui.exited).toBe(0);
    await Promise.all(
      [...noisy, ...shells].map(({ id }) => broker.call('remove', { agent: { id } })),
    );
    await expect
      .poll(() => resourcesOf(box, pid))
      .toEqual({
        heapMb: expect.toSatisfy((mb) => mb < idle.heapMb + 10),
        // The first child process and the first file written each open a few that are kept.
        descriptors: expect.toSatisfy((count) => count <= idle.descriptors + 4),
        timers: 0,
        children: 0,
      });
    expect(readFileSync(box.home.log, 'utf8')).not.toMatch(/failed|could not/);
  },
);

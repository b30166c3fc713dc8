import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { sendTo } from '../../src/client/send-message';
import { clientOf, drive, view } from '../support/clients';
import { CuttingProxy } from '../support/cutting-proxy';
import { isRunningPid } from '../support/processes';
import { needs } from '../support/programs';
import { filesOf, probed, resourcesOf } from '../support/resources';
import { BASH, Sandbox } from '../support/sandbox';
import { dice } from '../support/typist';
import { Outages } from './outages';

const SECONDS = Number(process.env.SOAK_SECONDS ?? 15);
const SAMPLES = 12;
const OUTAGE_SHARE = 1 / 3;
/** A shorter run ends before the scrollbacks and the list of finished messages are full. */
const LEVEL_AFTER_SECONDS = 600;

const STREAM =
  'while :; do printf "\\033[3%dm%s 日本語 line\\033[m\\n" $((RANDOM%8)) $RANDOM{,,,,,,,,,}; read -t 0.3; done';
const FLOOD = 'while :; do seq -f "flood %g of a long and rather dull line" 50000; sleep 3; done';
const named = (prefix, count) => Array.from({ length: count }, (_, i) => `${prefix}${i}`);

test(
  `${SECONDS} s of floods, sends, resizes, cuts, kills and restarts lose nothing and leak nothing`,
  { timeout: (SECONDS + 600) * 1000 },
  async () => {
    needs('bash');
    const box = new Sandbox();
    await box.run(['broker', 'start'], { env: probed(box) });
    const broker = clientOf(box);
    const brokerPid = async () => (await broker.call('status', {})).pid;
    const idle = await resourcesOf(box, await brokerPid());
    const spawn = (name, command) => broker.call('spawn', { name, command, callerEnv: box.env });
    const noisy = await Promise.all([
      ...named('flood', 2).map((name) => spawn(name, ['bash', '-c', FLOOD])),
      ...named('stream', 17).map((name) => spawn(name, ['bash', '-c', STREAM])),
    ]);
    const shells = await Promise.all(named('shell', 10).map((name) => spawn(name, BASH)));
    const tui = box.terminal(['tui'], { cols: 200, rows: 50, env: probed(box) });
    await tui.waitFor('page 1/');

    const below = dice();
    const pick = (items) => items[below(items.length)];
    let isOver = false;
    // The pauses pace the load. No assertion waits on them.
    const every = async (ms, act) => {
      while (!isOver) await Promise.all([act(), sleep(ms)]);
    };

    const outages = new Outages(box);
    let proxy;
    const samples = [];
    /** A new broker has a new heap, so the outages come first and the last broker is watched for leaks. */
    async function outagesThenSamples() {
      await outages.strike(SECONDS * 1000 * OUTAGE_SHARE, below);
      // Stopped, or it would reach the last broker before the proxy stands in its way.
      tui.pty.kill('SIGSTOP');
      await outages.restart();
      proxy = await CuttingProxy.before(box.home.socket);
      tui.pty.kill('SIGCONT');
      while (samples.length < SAMPLES) {
        await sleep((SECONDS * 1000 * (1 - OUTAGE_SHARE)) / SAMPLES);
        const { heapMb: tuiHeapMb } = await resourcesOf(box, tui.pty.pid);
        const ofBroker = await resourcesOf(box, await brokerPid());
        samples.push({ ...ofBroker, files: filesOf(box).length, tuiHeapMb });
      }
    }

    const sent = new Map(shells.map(({ name }) => [name, []]));
    let passing = 0;
    await Promise.all([
      outagesThenSamples().finally(() => (isOver = true)),
      every(200, async () => {
        const { name } = pick(shells);
        const line = String(sent.get(name).length);
        const wasStruck = outages.watch();
        const { state, reason } = await sendTo(
          { broker, agent: { name } },
          `echo ${line} >> ${name}`,
          { timeoutMs: 60_000 },
        );
        sent.get(name).push({ line, state });
        if (state !== 'unconfirmed' || !wasStruck()) return expect(state, reason).toBe('delivered');
        // As a person would: it may have been left on the line, where it would hold the next.
        await expect
          .poll(() => broker.call('keys', { agent: { name }, keys: ['C-c'] }))
          .toBeDefined();
      }),
      every(500, async () => {
        const agent = pick(noisy);
        const links = [view(box, agent, false).link, drive(box, agent, false).link];
        links[1].setSize({ cols: 40 + below(120), rows: 10 + below(40) }, true);
        await sleep(below(1000));
        for (const link of links) await link.close();
      }),
      every(1000, async () => {
        const name = `passing${passing++}`;
        await outages.mayCut(() => spawn(name, ['sh', '-c', 'seq 2000; cat']));
        await broker.call('read', { agent: { id: pick(noisy).id }, lines: 2000 });
        const isListed = async () => (await broker.call('list', {})).some((it) => it.name === name);
        while (await isListed())
          await outages.mayCut(() => broker.call('remove', { agent: { name } }));
      }),
      every(3000, () => {
        tui.type(pick(['\x1do', '\x1dz', '\x1d ', '\x1do']));
        if (below(3) === 0) tui.resize(150 + below(51), 40 + below(11));
        tui.output = '';
      }),
      every(7000, () => {
        if (!proxy) return;
        proxy[pick(['cut', 'cut', 'freeze'])](pick(['/input', '/output', '/events']));
        proxy.restore();
        proxy.requests.length = 0;
      }),
    ]);

    const identities = (agents) => agents.map(({ pid, instance }) => `${pid} ${instance}`).sort();
    expect(identities(await broker.call('list', {}))).toEqual(identities([...noisy, ...shells]));
    expect([...noisy, ...shells].filter(({ pid }) => !isRunningPid(pid))).toEqual([]);
    for (const [name, messages] of sent) {
      const file = join(box.env.HOME, name);
      const ran = () => (existsSync(file) ? readFileSync(file, 'utf8').trimEnd().split('\n') : []);
      // One that is unconfirmed has run once, or not at all.
      const expected = (lines) =>
        messages.filter(({ line, state }) => state === 'delivered' || lines.includes(line));
      await vi.waitFor(() => {
        const lines = ran();
        expect(lines).toEqual(expected(lines).map(({ line }) => line));
      }, 30_000);
    }
    if (process.env.SOAK_SECONDS) {
      const messages = [...sent.values()].flat();
      const unconfirmed = messages.filter(({ state }) => state !== 'delivered').length;
      const { kills, restarts } = outages;
      console.log({ kills, restarts, delivered: messages.length - unconfirmed, unconfirmed });
    }
    if (SECONDS >= LEVEL_AFTER_SECONDS) {
      console.table(
        samples.map((sample) =>
          Object.fromEntries(
            Object.entries(sample).map(([key, value]) => [key, Math.round(value)]),
          ),
        ),
      );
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
      .poll(async () => resourcesOf(box, await brokerPid()))
      .toEqual({
        heapMb: expect.toSatisfy((mb) => mb < idle.heapMb + 10),
        // The first child process and the first file written each open a few that are kept.
        descriptors: expect.toSatisfy((count) => count <= idle.descriptors + 4),
        timers: 0,
        // The keeper.
        children: 1,
      });
    expect(readFileSync(box.home.log, 'utf8')).not.toMatch(/failed|could not/);
  },
);

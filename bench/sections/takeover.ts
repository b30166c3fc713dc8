import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { BrokerClient } from '../../src/client/broker-client';
import { localTransport } from '../../src/client/local-broker';
import { findHome } from '../../src/config/home';
import { pollUntil } from '../../src/system/wait';
import { atMost, mediansOf, type Effort, type Section } from '../figures';
import { logLine } from '../lines.js';
import { AGENTS } from '../subjects/agents';
import { Workspace } from '../workspace';

const ROWS = 10_000;
/** Longer than the broker takes to save a screen that has gone quiet. */
const SETTLE_MS = 3000;

/** `dirtied` is what the disk is to get: a page of the cache counts again only once it has been written back. */
function ioOf(pid: number): { dirtied: number; handed: number } {
  const text = readFileSync(`/proc/${pid}/io`, 'utf8');
  const field = (name: string) => Number(new RegExp(`^${name}: (\\d+)`, 'm').exec(text)[1]);
  return { dirtied: field('write_bytes'), handed: field('wchar') };
}

function measure(count: number, floodSeconds: number) {
  return Workspace.use(async (workspace) => {
    workspace.defer(() => workspace.run([...AGENTS, 'broker', 'stop']));
    await workspace.run([...AGENTS, 'broker', 'start']);
    const broker = new BrokerClient(localTransport(findHome(workspace.env)));
    const pid = async () => (await broker.call('status', {})).pid;
    const spawn = (name: string, script: string) =>
      broker.call('spawn', { name, command: ['sh', '-c', script], cwd: workspace.dir });
    const timed = async (work: () => Promise<unknown>) => {
      const start = performance.now();
      await work();
      return performance.now() - start;
    };
    const kill = async (then: () => Promise<unknown>) => {
      process.kill(await pid(), 'SIGKILL');
      return timed(then);
    };
    const writtenIn = async (seconds: number) => {
      const [id, before] = [await pid(), ioOf(await pid())];
      await sleep(seconds * 1000);
      const { dirtied, handed } = ioOf(id);
      return { dirtied: dirtied - before.dirtied, handed: handed - before.handed };
    };

    workspace.file('log', Array.from({ length: ROWS }, (_, n) => `${logLine(n, true)}\n`).join(''));
    const fill = async (from: number, to: number) => {
      for (let n = from; n < to; n++) {
        const { id } = await spawn(`a${n}`, 'cat log; echo end; cat');
        const isFull = async () =>
          (await broker.call('read', { agent: { id } })).text.includes('end');
        if (!(await pollUntil(isFull, 60_000)))
          throw new Error('an agent did not fill its scrollback');
      }
      await sleep(SETTLE_MS);
    };
    await fill(0, 1);
    const gap = await kill(pid);
    await fill(1, count);
    const ls = await kill(() => workspace.run([...AGENTS, 'ls']));
    const restart = await timed(() => workspace.run([...AGENTS, 'broker', 'restart']));
    const running = (await broker.call('list', {})).filter((agent) => agent.pid !== null);
    if (running.length !== count) throw new Error(`only ${running.length} agents were taken over`);
    await sleep(SETTLE_MS);
    const idle = (await writtenIn(SETTLE_MS / 1000)).dirtied;
    await spawn('flood', 'while :; do cat log; done');
    const flood = await writtenIn(floodSeconds);
    const rate = (bytes: number) => bytes / 1e6 / floodSeconds;
    return { gap, ls, restart, idle, dirtied: rate(flood.dirtied), handed: rate(flood.handed) };
  });
}

async function run({ runs, seconds, flags }: Effort) {
  // A whole run outlasts the half minute after which Linux writes a changed page back.
  const [count, floodSeconds] = flags.includes('--quick') ? [5, seconds] : [100, 5 * seconds];
  const { agents } = await mediansOf(runs, { agents: () => measure(count, floodSeconds) });
  const figure = (name: string, unit: string, field: string, limit?: number) => ({
    name,
    unit,
    values: { agents: agents[field] },
    goal: limit === undefined ? undefined : atMost(agents[field], limit, `${limit} ${unit}`),
  });
  return [
    figure('From a kill until the next broker answers, 1 agent', 'ms', 'gap', 1000),
    figure(`From a kill until \`ls\` has ended, ${count} agents`, 'ms', 'ls', 2000),
    figure(`\`broker restart\`, ${count} agents`, 'ms', 'restart'),
    figure('Written to the disk while idle', 'bytes', 'idle', 0),
    figure('Written to the disk in a flood', 'MB/s', 'dirtied', 2),
    figure("Handed to the system's cache in a flood", 'MB/s', 'handed'),
  ];
}

export const takeover: Section = {
  name: 'takeover',
  about: `a new broker taking over agents that each have ${ROWS} rows, and what the journals write`,
  run,
};

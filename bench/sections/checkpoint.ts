import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BrokerClient } from '../../src/client/broker-client';
import { localTransport } from '../../src/client/local-broker';
import { findHome } from '../../src/config/home';
import { atMost, fieldOf, median, mediansOf, type Section } from '../figures';
import { AGENTS, agents } from '../subjects/agents';
import { WatchedTerminal } from '../watched-terminal';
import { Workspace } from '../workspace';

const FILES = 50_000;
const FILES_IN_A_FOLDER = 25;
const EDITS_IN_A_TURN = 10;
const TURNS = 7;
/** Git rereads a file that is as new as its index, and counts in seconds. */
const SETTLE_MS = 1100;

async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

async function measure(workspace: Workspace) {
  const repository = join(workspace.dir, 'repository');
  const git = (...args: string[]) => workspace.run(['git', '-C', repository, ...args]);
  const write = (n: number, text: string) => {
    const folder = join(repository, `${n % 40}`, `${n % (FILES / FILES_IN_A_FOLDER)}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${n}.txt`), `${text} ${n}\n`.repeat(20));
  };
  for (let n = 0; n < FILES; n++) write(n, 'line');
  workspace.file('.gitconfig', '[user]\nname = Bench\nemail = b@example.com\n[gc]\nauto = 0\n');
  await sleep(SETTLE_MS);
  await git('init', '--quiet');
  await git('add', '--all');
  await git('commit', '--quiet', '--message', 'Files');

  await agents.start(workspace, [['cat']]);
  await workspace.run([...AGENTS, 'spawn', 'worker', '--cwd', repository, '--', 'cat']);
  const typist = new WatchedTerminal(workspace, [...AGENTS, 'attach', 'pane0']);
  await sleep(2000);
  typist.stopEmulating();
  let working = true;
  const typing = typist.typeKeys(() => working);

  const broker = new BrokerClient(localTransport(findHome(workspace.env)));
  const agent = { name: 'worker' };
  const checkpoint = (event: 'start' | 'stop') =>
    timed(async () => {
      await broker.call('report', { agent, event });
      await broker.call('checkpoints', { agent });
    });
  const first = await checkpoint('start');
  await checkpoint('stop');
  const [status, starts, ends]: number[][] = [[], [], []];
  for (let turn = 0; turn < TURNS; turn++) {
    await broker.call('wait', { agent, timeoutMs: 10_000 });
    await sleep(SETTLE_MS);
    status.push(await timed(() => git('status', '--porcelain')));
    starts.push(await checkpoint('start'));
    for (let n = 0; n < EDITS_IN_A_TURN; n++) write(turn * EDITS_IN_A_TURN + n, 'edited');
    await sleep(SETTLE_MS);
    ends.push(await checkpoint('stop'));
  }
  working = false;
  const { files } = await broker.call('diff', { agent, turn: 'last' });
  if (files.length !== EDITS_IN_A_TURN) throw new Error(`the turn has ${files.length} files`);
  const echo = Math.max(...(await typing).times);
  return { first, status: median(status), start: median(starts), end: median(ends), echo };
}

export const checkpoint: Section = {
  name: 'checkpoint',
  about: `the checkpoints of a turn that edits ${EDITS_IN_A_TURN} of ${FILES} files`,
  async run({ runs }) {
    const results = await mediansOf(runs, { agents: () => Workspace.use(measure) });
    const figure = (name: string, field: string, limit?: number, text?: string) => {
      const values = fieldOf(results, field);
      return {
        name,
        unit: 'ms',
        values,
        goal: limit ? atMost(values.agents, limit, text) : undefined,
      };
    };
    const twice = [2 * results.agents.status, 'twice git status'] as const;
    return [
      figure('git status', 'status'),
      figure("A checkout's first checkpoint, which reads every file", 'first'),
      figure("At a turn's start", 'start', ...twice),
      figure("At a turn's end", 'end', ...twice),
      figure('Echo in another pane meanwhile, worst', 'echo', 50),
    ];
  },
};

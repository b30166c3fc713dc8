import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { on } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { EventLog } from '../../src/broker/history/event-log';
import { BrokerClient } from '../../src/client/broker-client';
import { localTransport } from '../../src/client/local-broker';
import { findHome } from '../../src/config/home';
import { atMost, fieldOf, median, mediansOf, quantile, type Section } from '../figures';
import { AGENTS, agents } from '../subjects/agents';
import { memoryOf } from '../usage';
import { Workspace } from '../workspace';

const TURNS = Number(process.env.BENCH_TURNS ?? 100_000);
const AGENT_COUNT = 12;
const EVERY_RARE = 10_000;
const PAUSE_MS = 20;
const WORDS =
  'the test fails because a migration runs twice → so I moved it into one "transaction"'.split(' ');

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function listen(seconds: number) {
  return Workspace.use(async (workspace) => {
    await agents.start(workspace, [['cat']]);
    const broker = new BrokerClient(localTransport(findHome(workspace.env)));
    const [{ id }] = await broker.call('list', {});
    const [program, ...args] = AGENTS;
    const listener = spawn(program, [...args, 'events', '--since', '1h'], { env: workspace.env });
    workspace.defer(() => listener.kill());
    const signal = AbortSignal.timeout((seconds + 60) * 1000);
    const lines = on(createInterface(listener.stdout), 'line', { signal });
    const hear = async (type: string) => {
      while (JSON.parse((await lines.next()).value[0]).type !== type);
    };
    await hear('spawned');
    const times: number[] = [];
    for (const end = performance.now() + seconds * 1000; performance.now() < end;) {
      const report = { agent: { id }, turn: `${times.length}` };
      await broker.call('report', { ...report, event: 'start' });
      await sleep(PAUSE_MS);
      const [ms] = await Promise.all([
        timed(() => hear('done')),
        broker.call('report', { ...report, event: 'stop', answer: 'Done.' }),
      ]);
      times.push(ms);
    }
    return { median: median(times), p99: quantile(times, 0.99) };
  });
}

export const events: Section = {
  name: 'events',
  about: "From the request that reports a turn's end, until `agents events` has printed it",
  async run({ runs, seconds }) {
    const results = await mediansOf(runs, { agents: () => listen(seconds) });
    return ['median', 'p99'].map((name) => {
      const values = fieldOf(results, name);
      return {
        name: `To the listener, ${name}`,
        unit: 'ms',
        values,
        goal: atMost(values.agents, 50),
      };
    });
  },
};

/** Each turn has its three events, a prompt of 20 words and an answer of 150, as the broker writes them. */
async function fill(workspace: Workspace, turns: number): Promise<void> {
  const log = new EventLog(join(workspace.env.AGENTS_HOME, 'events'));
  const ids = Array.from({ length: AGENT_COUNT }, () => randomUUID());
  const text = (words: number, from: number) =>
    Array.from({ length: words }, (_, i) => WORDS[(from + i * i) % WORDS.length]).join(' ');
  for (let n = 0; n < turns; n++) {
    const who = {
      agent: `a${n % AGENT_COUNT}`,
      agentId: ids[n % AGENT_COUNT],
      host: 'local',
      project: 'shop',
    };
    const asked = { message: randomUUID().slice(-12), from: null };
    const begun = { ...asked, turn: Math.floor(n / AGENT_COUNT) + 1, prompt: text(20, n) };
    const answer = text(150, n) + (n % EVERY_RARE === 0 ? ' Deadlock' : '');
    const ended = {
      outcome: 'done',
      answer,
      failure: null,
      startedAt: Date.now(),
      endedAt: Date.now(),
    } as const;
    log.append({ type: 'delivered', ...who, ...asked });
    log.append({ type: 'started', ...who, ...begun });
    log.append({ type: 'done', ...who, ...begun, ...ended });
  }
  await log.close();
}

async function search(workspace: Workspace, turns: number) {
  const agentsJson = async (...args: string[]) =>
    JSON.parse(await workspace.run([...AGENTS, ...args, '--json']));
  const start = await timed(() => agentsJson('broker', 'start'));
  try {
    const { pid } = await agentsJson('broker', 'status');
    const memory = memoryOf([pid]);
    const grep = await timed(async () => {
      const found = await agentsJson('log', '--grep', 'deadlock');
      if (found.length !== Math.ceil(turns / EVERY_RARE))
        throw new Error(`found ${found.length} turns`);
    });
    return { start, memory, grep, after: memoryOf([pid]) };
  } finally {
    await agentsJson('broker', 'stop');
  }
}

export const history: Section = {
  name: 'history',
  about: `A broker with no history, and one with ${TURNS} turns`,
  run: ({ runs }) =>
    Workspace.use((empty) =>
      Workspace.use(async (full) => {
        await fill(full, TURNS);
        const results = await mediansOf(runs, {
          empty: () => search(empty, 0),
          full: () => search(full, TURNS),
        });
        const figure = (name: string, unit: string, field: string) => ({
          name,
          unit,
          values: fieldOf(results, field),
        });
        const asEmpty = (field: string, factor: number) =>
          atMost(results.full[field], factor * results.empty[field], `${factor} times`);
        return [
          {
            ...figure('`agents log --grep`, start to exit', 'ms', 'grep'),
            goal: atMost(results.full.grep, 1000),
          },
          { ...figure("The broker's start", 'ms', 'start'), goal: asEmpty('start', 1.2) },
          { ...figure('Its memory then', 'MB', 'memory'), goal: asEmpty('memory', 1.1) },
          figure('Its memory just after the search', 'MB', 'after'),
        ];
      }),
    ),
};

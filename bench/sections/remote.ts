import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { shellQuote } from '../../src/protocol/shell-quote';
import { installed, requireLoopbackOnly, runIsolated } from '../../test/real/isolation.js';
import { RECIPES } from '../../test/real/support/launch';
import { MockModel } from '../../test/real/support/mock-model';
import { Sshd } from '../../test/real/support/sshd';
import { atMost, fieldOf, median, mediansOf } from '../figures';
import type { Effort, Figure, Section } from '../figures';
import { logLine } from '../lines.js';
import { AGENTS } from '../subjects/agents';
import { during, RARE, WatchedTerminal } from '../watched-terminal';
import { Workspace } from '../workspace';

const MAIN = fileURLToPath(new URL('../../dist.bench/main.mjs', import.meta.url));
const ROUND_TRIP_MS = 150;
const SLOW_BITS_PER_SECOND = 1e6;
/** For the first pings, and for a program to redraw at its pane's size. */
const SETTLE_MS = 2500;
const BASH = ['env', 'PS1=ready> ', 'bash', '--norc'];

/** A laptop and a box, with a real sshd and a delayed link between them. */
class Remote {
  private constructor(
    private readonly laptop: Workspace,
    readonly box: Workspace,
    readonly sshd: Sshd,
  ) {}

  static use<T>(work: (remote: Remote) => Promise<T>): Promise<T> {
    return Workspace.use((box) =>
      Workspace.use(async (laptop) => {
        const sshd = await Sshd.start(join(box.dir, 'ssh'), box.env);
        box.defer(() => sshd.network.close());
        for (const each of [box, laptop]) each.defer(() => each.run([...AGENTS, 'broker', 'stop']));
        return work(new Remote(laptop, box, sshd));
      }),
    );
  }

  /** Opens a TUI on the box's agents, one for each command. The first has the focus. */
  async show(commands: string[][], ready: string): Promise<WatchedTerminal> {
    const { box, laptop, sshd } = this;
    for (const [index, command] of commands.entries())
      await box.run([...AGENTS, 'spawn', `pane${index}`, '--', ...command]);
    const way = ['--ssh', 'box', '--ssh-config', sshd.clientConfig];
    await laptop.run([
      ...AGENTS,
      'host',
      'add',
      'box',
      ...way,
      '--remote-command',
      AGENTS.map(shellQuote).join(' '),
    ]);
    sshd.network.roundTripMs = ROUND_TRIP_MS;
    const terminal = new WatchedTerminal(laptop, [...AGENTS, 'tui']);
    await terminal.shows((text) => text.includes(ready) && /idle/.test(text));
    await sleep(SETTLE_MS);
    terminal.stopEmulating();
    return terminal;
  }
}

/** Types lines. The first key of each is not predicted: its echo is what allows the guesses. */
async function typeLines(terminal: WatchedTerminal, seconds: number) {
  const times: number[] = [];
  const firsts: number[] = [];
  for (const goOn = during(seconds); goOn();) {
    for (const key of `Q${RARE}`) {
      times.push(await terminal.timeUntil(key, () => terminal.type(key)));
      if (key === 'Q') firsts.push(times.at(-1));
      await sleep(40 + Math.random() * 40);
    }
    await sleep(2 * ROUND_TRIP_MS);
    terminal.type('\x15');
    await sleep(2 * ROUND_TRIP_MS);
  }
  return { median: median(times), first: median(firsts) };
}

async function claudeIn(box: Workspace): Promise<string[]> {
  requireLoopbackOnly();
  const model = await new MockModel().listen();
  box.defer(() => model.close());
  const { files, env, command } = RECIPES.claude(model.url, box.dir, {});
  mkdirSync(join(box.dir, '.claude'));
  for (const [name, content] of Object.entries(files)) box.file(name, JSON.stringify(content));
  Object.assign(box.env, env, { PATH: `${box.env.PATH}:${installed('.bin')}` });
  return command;
}

/** Types only punctuation, which never starts a guess, so each time is that of the true echo. */
async function echoBeside(remote: Remote, flood: string, seconds: number) {
  const lines = Array.from({ length: 30_000 }, (_, n) => `${logLine(n, true)}\n`);
  remote.box.file('log', lines.join(''));
  remote.sshd.network.bitsPerSecond = SLOW_BITS_PER_SECOND;
  const terminal = await remote.show([BASH, ['sh', '-c', flood]], 'ready>');
  const before = terminal.bytes;
  const { times } = await terminal.typeKeys(during(seconds));
  if (Math.min(...times) < ROUND_TRIP_MS) throw new Error('a guess was timed, and not an echo');
  if (terminal.bytes - before < 2000 * seconds) throw new Error('the flood did not show');
  return { median: median(times), worst: Math.max(...times) };
}

async function measure({ runs, seconds }: Effort): Promise<Figure[]> {
  const typing = (start: (box: Workspace) => Promise<string[]>, ready: string) => () =>
    Remote.use(async (remote) =>
      typeLines(await remote.show([await start(remote.box)], ready), seconds / 2),
    );
  const beside = (flood: string) => () => Remote.use((it) => echoBeside(it, flood, seconds));
  const typed = await mediansOf(runs, {
    bash: typing(async () => BASH, 'ready>'),
    'Claude Code': typing(claudeIn, '❯'),
  });
  const echoed = await mediansOf(runs, {
    'log flood': beside('while cat log; do :; done'),
    'random flood': beside('base64 -w 0 /dev/urandom'),
  });
  const figure = (name: string, results: typeof typed, field: string, limit?: number): Figure => {
    const values = fieldOf(results, field);
    const goal = limit && atMost(Math.max(...Object.values(values)), limit);
    return { name, unit: 'ms', values, goal };
  };
  return [
    figure('A key shows, median', typed, 'median', 10),
    figure('The first key of a line shows', typed, 'first'),
    figure('True echo at 1 Mbit/s, median', echoed, 'median', ROUND_TRIP_MS + 100),
    figure('True echo at 1 Mbit/s, worst', echoed, 'worst', ROUND_TRIP_MS + 100),
  ];
}

export const remote: Section = {
  name: 'remote',
  about: `typing on a box over SSH, at ${ROUND_TRIP_MS} ms of round trip`,
  async run(effort) {
    if (process.env.BENCH_ISOLATED) return measure(effort);
    const again = [process.execPath, MAIN, '--json', ...effort.flags];
    const { status, stdout } = runIsolated([...again, 'remote'], { BENCH_ISOLATED: '1' }, 'pipe');
    if (status !== 0) throw new Error('it failed inside its namespace');
    return JSON.parse(stdout.toString());
  },
};

import { setTimeout as sleep } from 'node:timers/promises';
import {
  atLeast,
  atMost,
  fieldOf,
  type Figure,
  median,
  mediansOf,
  quantile,
  type Section,
} from '../figures';
import { bigFile, FILE_MB, Panes, VISIBLE_PANES } from '../panes';
import { agents } from '../subjects/agents';
import { isInstalled, type Subject } from '../subjects/subject';
import { tmux } from '../subjects/tmux';
import { zellij } from '../subjects/zellij';
import { memoryOf, watchUsage } from '../usage';
import { during } from '../watched-terminal';
import { Workspace } from '../workspace';

const WARM_UP_MS = 2000;
const FIRST_SECONDS = 5;

/** Watches for a while in which nobody types. */
async function watch({ terminal, pids }: Panes, seconds: number) {
  const usage = watchUsage(pids);
  const before = terminal.bytes;
  await sleep(seconds * 1000);
  return { ...usage(), kilobytes: (terminal.bytes - before) / 1000 / seconds };
}

/** Types from the first frame on, in a session of its own, so that no code has been warmed up. */
function firstSeconds(subject: Subject, load: 'quiet' | 'streaming' | 'flood') {
  return Workspace.use(async (workspace) => {
    const lines = load === 'flood' && bigFile(workspace);
    const panes = await Panes.open(workspace, subject, VISIBLE_PANES, 0);
    if (load !== 'quiet') panes.stream();
    if (lines) panes.flood(lines);
    const usage = watchUsage(panes.pids);
    const { times } = await panes.terminal.typeKeys(during(FIRST_SECONDS));
    return { times, ...usage() };
  });
}

async function measureCold(subject: Subject) {
  const quiet = await firstSeconds(subject, 'quiet');
  const streaming = await firstSeconds(subject, 'streaming');
  const flood = await firstSeconds(subject, 'flood');
  return {
    firstQuietEcho: median(quiet.times),
    firstStreamingEcho: quantile(streaming.times, 0.95),
    firstFloodEcho: quantile(flood.times, 0.95),
    firstStreamingCpu: streaming.cpu,
  };
}

async function measureWarm(workspace: Workspace, subject: Subject, seconds: number) {
  const [lines, oneLine] = [bigFile(workspace), bigFile(workspace, ' ')];
  const panes = await Panes.open(workspace, subject);
  const type = () => panes.terminal.typeKeys(during(seconds));
  const quiet = await type();
  await sleep(WARM_UP_MS);
  const idle = await watch(panes, seconds);

  const stopStream = panes.stream();
  await sleep(WARM_UP_MS);
  const streaming = { ...(await watch(panes, seconds)), ...(await type()) };
  const stopFlood = panes.flood(lines);
  await sleep(WARM_UP_MS);
  const flood = { ...(await watch(panes, seconds)), ...(await type()) };
  const lags = await panes.lags();
  const memory = memoryOf(panes.pids);
  stopStream();
  lags.push(await panes.lagAfterFlood(stopFlood));
  await sleep(WARM_UP_MS);

  return {
    quietEcho: median(quiet.times),
    streamingEcho: quantile(streaming.times, 0.95),
    floodEcho: quantile(flood.times, 0.95),
    lag: Math.max(...lags),
    bytesPerKey: quiet.bytesPerKey,
    idleOutput: idle.kilobytes,
    streamingOutput: streaming.kilobytes,
    floodOutput: flood.kilobytes,
    cat: await panes.cat(lines),
    catOneLine: await panes.cat(oneLine),
    streamingCpu: streaming.cpu,
    floodCpu: flood.cpu,
    idleCpu: idle.cpu,
    idleWakeUps: idle.wakeUps,
    memory,
    firstFrame: panes.firstFrameMs,
  };
}

export const race: Section = {
  name: 'race',
  about: 'the same work in agents, tmux and zellij, nine panes at 200x50, just opened and warm',
  async run({ runs, seconds }) {
    const subjects = [agents, tmux, zellij].filter(isInstalled);
    console.log();
    const results = await mediansOf(
      runs,
      Object.fromEntries(
        subjects.map((subject) => [
          subject.name,
          async () => ({
            ...(await measureCold(subject)),
            ...(await Workspace.use((workspace) => measureWarm(workspace, subject, seconds))),
          }),
        ]),
      ),
    );
    type Goal = (values: Figure['values']) => Figure['goal'];
    const figure = (name: string, unit: string, field: string, goal?: Goal): Figure => {
      const values = fieldOf(results, field);
      return { name, unit, values, goal: goal?.(values) };
    };
    const limit =
      (most: number): Goal =>
      (values) =>
        atMost(values.agents, most);
    const timesTmux =
      (factor: number, compare = atMost): Goal =>
      (values) =>
        compare(values.agents, factor * values.tmux, `${factor} x tmux`);
    const first = `First ${FIRST_SECONDS} s`;
    return [
      figure('First frame', 'ms', 'firstFrame', (values) =>
        atMost(values.agents, 0.4 * values.zellij, '0.4 x zellij'),
      ),
      figure(`${first}: echo, quiet, median`, 'ms', 'firstQuietEcho', timesTmux(2.2)),
      figure(`${first}: echo, streaming, p95`, 'ms', 'firstStreamingEcho', timesTmux(3.5)),
      figure(`${first}: echo, flood, p95`, 'ms', 'firstFloodEcho', timesTmux(2)),
      figure(`${first}: CPU, streaming and typing`, '%', 'firstStreamingCpu', timesTmux(2.5)),
      figure('Echo, quiet, median', 'ms', 'quietEcho', timesTmux(2.2)),
      figure('Echo, streaming, p95', 'ms', 'streamingEcho', timesTmux(3.5)),
      figure('Echo, flood, p95', 'ms', 'floodEcho', timesTmux(2)),
      figure('Lag of other panes, flood, worst', 'ms', 'lag', limit(100)),
      figure('Bytes per key', 'B', 'bytesPerKey', limit(4)),
      figure('To the terminal, idle', 'KB/s', 'idleOutput', limit(0)),
      figure('To the terminal, streaming', 'KB/s', 'streamingOutput', timesTmux(0.25)),
      figure('To the terminal, flood', 'KB/s', 'floodOutput', timesTmux(0.03)),
      figure(`cat of ${FILE_MB} MB`, 'MB/s', 'cat', timesTmux(1.25, atLeast)),
      figure(`cat of one ${FILE_MB} MB line`, 'MB/s', 'catOneLine', (values) =>
        atLeast(values.agents, results.agents.cat / 2, 'half of the above'),
      ),
      figure('CPU, streaming', '%', 'streamingCpu', timesTmux(2.5)),
      figure('CPU, flood', '%', 'floodCpu'),
      figure('CPU, idle', '%', 'idleCpu', limit(0.5)),
      figure('Wake-ups, idle', '1/s', 'idleWakeUps'),
      figure('Memory, in the flood', 'MB', 'memory', limit(180)),
    ];
  },
};

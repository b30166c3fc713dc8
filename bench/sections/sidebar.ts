import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { atMost, median, mediansOf, type Section } from '../figures';
import { Panes, VISIBLE_PANES } from '../panes';
import { AGENTS, agents } from '../subjects/agents';
import type { Subject } from '../subjects/subject';
import { watchUsage } from '../usage';
import { RARE, during } from '../watched-terminal';
import { Workspace } from '../workspace';

const COUNT = 100;
const PROJECTS = 4;
const PREFIX = '\x1d';
/** For the panes to take their new size. */
const SETTLE_MS = 1500;

/** The agents are dealt out among the projects. */
const inProjects: Subject = {
  ...agents,
  async start(workspace, commands) {
    const tui = await agents.start(workspace, []);
    for (const [index, command] of commands.entries()) {
      const cwd = join(workspace.dir, `project${index % PROJECTS}`);
      mkdirSync(cwd, { recursive: true });
      await workspace.run([...AGENTS, 'spawn', `pane${index}`, '--cwd', cwd, '--', ...command]);
    }
    return tui;
  },
};

/** One session, with the sidebar shown and hidden in turn. */
async function measure(workspace: Workspace, runs: number, seconds: number) {
  const panes = await Panes.open(workspace, inProjects, COUNT);
  const { terminal, pids } = panes;
  const thenToggle = async () => {
    const before = terminal.bytes;
    await sleep(seconds * 1000);
    const idleBytes = terminal.bytes - before;
    const stop = panes.stream();
    await sleep(SETTLE_MS);
    const usage = watchUsage(pids);
    const { times } = await terminal.typeKeys(during(seconds));
    const { cpu } = usage();
    stop();
    terminal.type(`${PREFIX}s`);
    await sleep(SETTLE_MS);
    return { idleBytes, cpu, echo: median(times) };
  };
  const results = await mediansOf(runs, { shown: thenToggle, hidden: thenToggle });

  // The mark is in the last pane of each project's first page.
  const switches: number[] = [];
  for (const [project, mark] of [...RARE.slice(0, PROJECTS)].entries()) {
    panes.write((VISIBLE_PANES - 1) * PROJECTS + project, mark);
    await sleep(SETTLE_MS);
    switches.push(await terminal.timeUntil(mark, () => terminal.type(`${PREFIX})`)));
  }
  return { results, switchMs: median(switches) };
}

export const sidebar: Section = {
  name: 'sidebar',
  about: `what the sidebar costs with ${COUNT} agents in ${PROJECTS} projects`,
  async run({ runs, seconds }) {
    const { results, switchMs } = await Workspace.use((workspace) =>
      measure(workspace, runs, seconds),
    );
    const valuesOf = (field: string) => ({
      hidden: results.hidden[field],
      shown: results.shown[field],
    });
    const compared = (name: string, unit: string, field: string) => {
      const values = valuesOf(field);
      return { name, unit, values, goal: atMost(values.shown, 1.1 * values.hidden, '10% more') };
    };
    return [
      compared('Echo while every other agent prints, median', 'ms', 'echo'),
      compared('CPU of the broker and the TUI meanwhile', '%', 'cpu'),
      {
        name: `Drawn in ${seconds} s with nothing changing but ages`,
        unit: 'bytes',
        values: valuesOf('idleBytes'),
      },
      {
        name: 'From the key to the last pane of another project',
        unit: 'ms',
        values: { shown: switchMs },
        goal: atMost(switchMs, 100),
      },
    ];
  },
};

import { setTimeout as sleep } from 'node:timers/promises';
import { atMost, fieldOf, median, mediansOf, type Section } from '../figures';
import { Panes } from '../panes';
import { agents } from '../subjects/agents';
import { memoryOf, watchUsage } from '../usage';
import { during } from '../watched-terminal';
import { Workspace } from '../workspace';

const [FEW, MANY] = [10, 100];

function measure(count: number, seconds: number) {
  return Workspace.use(async (workspace) => {
    const panes = await Panes.open(workspace, agents, count);
    panes.stream();
    await sleep(seconds * 500);
    const usage = watchUsage(panes.pids);
    const { times } = await panes.terminal.typeKeys(during(seconds));
    return { echo: median(times), cpu: usage().cpu, memory: memoryOf(panes.pids) };
  });
}

export const growth: Section = {
  name: 'growth',
  about: `${FEW} and ${MANY} agents, nine visible, all but one streaming`,
  async run({ runs, seconds }) {
    const [few, many] = [`${FEW} agents`, `${MANY} agents`];
    const results = await mediansOf(runs, {
      [few]: () => measure(FEW, seconds),
      [many]: () => measure(MANY, seconds),
    });
    const figure = (name: string, unit: string, field: string, factor: number) => {
      const values = fieldOf(results, field);
      return {
        name,
        unit,
        values,
        goal: atMost(values[many], factor * values[few], `${factor} times`),
      };
    };
    return [
      figure('Echo, median', 'ms', 'echo', 1.5),
      figure('CPU', '%', 'cpu', MANY / FEW),
      figure('Memory', 'MB', 'memory', MANY / FEW),
    ];
  },
};

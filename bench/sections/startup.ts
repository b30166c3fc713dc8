import { atMost, fieldOf, median, mediansOf, type Section } from '../figures';
import { VISIBLE_PANES } from '../panes';
import { AGENTS, agents } from '../subjects/agents';
import { Workspace } from '../workspace';

const TRIES = 11;

export const startup: Section = {
  name: 'startup',
  about: '`agents ls` with nine agents, beside an empty Node program in the same environment',
  run: ({ runs }) =>
    Workspace.use(async (workspace) => {
      await agents.start(workspace, Array(VISIBLE_PANES).fill(['cat']));
      const measure = (command: string[]) => async () => {
        const times: number[] = [];
        for (let i = 0; i < TRIES; i++) {
          const start = performance.now();
          await workspace.run(command);
          times.push(performance.now() - start);
        }
        return { ms: median(times) };
      };
      const results = await mediansOf(runs, {
        'agents ls': measure([...AGENTS, 'ls']),
        'node -e 0': measure([process.execPath, '-e', '0']),
      });
      const values = fieldOf(results, 'ms');
      const goal = atMost(values['agents ls'], 3 * values['node -e 0'], '3 x node');
      return [{ name: 'Start to exit', unit: 'ms', values, goal }];
    }),
};

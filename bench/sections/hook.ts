import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { atMost, fieldOf, median, mediansOf, type Section } from '../figures';
import { AGENTS, agents } from '../subjects/agents';
import { Workspace } from '../workspace';

const TRIES = 11;
const GOAL_MS = 100;
const EVENT = JSON.stringify({ hook_event_name: 'Stop', last_assistant_message: 'Done.' });

/** Stands in for Claude Code, and writes down how its stop hook would be run. */
const RECORDER = `#!/usr/bin/env node
const { command } = JSON.parse(process.argv[3]).hooks.Stop[0].hooks[0];
const { AGENTS_INSTANCE, AGENTS_SOCKET } = process.env;
require('fs').writeFileSync('hook.json', JSON.stringify({ command, AGENTS_INSTANCE, AGENTS_SOCKET }));
process.stdin.resume();
`;

export const hook: Section = {
  name: 'hook',
  about: 'The command that an agent runs at the end of a turn, with the broker well and stalled',
  run: ({ runs }) =>
    Workspace.use(async (workspace) => {
      const standIn = workspace.file('claude', RECORDER);
      chmodSync(standIn, 0o755);
      await agents.start(workspace, [[standIn]]);
      await workspace.run(['sh', '-c', 'until [ -s hook.json ]; do sleep 0.1; done']);
      const { command, ...env } = JSON.parse(
        readFileSync(join(workspace.dir, 'hook.json'), 'utf8'),
      );
      const { pid } = JSON.parse(await workspace.run([...AGENTS, 'broker', 'status', '--json']));
      const variables = Object.entries(env).map((pair) => pair.join('='));
      const argv = ['env', ...variables, 'sh', '-c', `echo "$0" | ${command}`, EVENT];

      const measure = async () => {
        const times: number[] = [];
        for (let i = 0; i < TRIES; i++) {
          const start = performance.now();
          await workspace.run(argv);
          times.push(performance.now() - start);
        }
        return { ms: median(times) };
      };
      const stalled = () => {
        process.kill(pid, 'SIGSTOP');
        return measure().finally(() => process.kill(pid, 'SIGCONT'));
      };
      const values = fieldOf(await mediansOf(runs, { well: measure, stalled }), 'ms');
      const goal = atMost(Math.max(values.well, values.stalled), GOAL_MS);
      return [{ name: 'Start to exit', unit: 'ms', values, goal }];
    }),
};

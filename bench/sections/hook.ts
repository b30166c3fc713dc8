import { chmodSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { BrokerClient } from '../../src/client/broker-client';
import { localTransport } from '../../src/client/local-broker';
import { findHome } from '../../src/config/home';
import { atMost, fieldOf, median, mediansOf, type Section } from '../figures';
import { AGENTS, agents } from '../subjects/agents';
import { Workspace } from '../workspace';

const TRIES = 11;
const GOAL_MS = 100;
const SHELL_GOAL_MS = 30;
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

/** From the request to the first prompt, with an agent installed. */
function shellStart(shell: string, hooks: boolean) {
  return Workspace.use(async (workspace) => {
    const home = findHome(workspace.env);
    for (const folder of [
      home.state,
      join(workspace.dir, '.config/fish'),
      join(workspace.dir, '.local/share/fish/generated_completions'),
    ])
      mkdirSync(folder, { recursive: true });
    workspace.file('agents/config.toml', `hooks = ${hooks}`);
    for (const file of ['.bashrc', '.zshrc']) workspace.file(file, `PS1='ready> '`);
    workspace.file('.config/fish/config.fish', `function fish_prompt; echo 'ready> '; end`);
    chmodSync(workspace.file('claude', RECORDER), 0o755);
    await agents.start(workspace, [['cat']]);
    const broker = new BrokerClient(localTransport(home));
    const callerEnv = { ...workspace.env, PATH: `${workspace.dir}:${workspace.env.PATH}` };
    const times: number[] = [];
    for (let i = 0; i < TRIES; i++) {
      const agent = { name: `shell${i}` };
      const start = performance.now();
      await broker.call('spawn', { ...agent, command: [shell], cwd: workspace.dir, callerEnv });
      while (!(await broker.call('read', { agent })).text.includes('ready>')) await pause(1);
      times.push(performance.now() - start);
    }
    return { ms: median(times) };
  });
}

export const shells: Section = {
  name: 'shells',
  about: 'How much later a shell pane shows its prompt for being ready to give typed agents hooks',
  async run({ runs }) {
    const figures = [];
    for (const shell of ['bash', 'zsh', 'fish']) {
      const measures = {
        hooks: () => shellStart(shell, true),
        plain: () => shellStart(shell, false),
      };
      const values = fieldOf(await mediansOf(runs, measures), 'ms');
      const goal = atMost(values.hooks - values.plain, SHELL_GOAL_MS, `${SHELL_GOAL_MS} more`);
      figures.push({ name: `The first prompt of ${shell}`, unit: 'ms', values, goal });
    }
    return figures;
  },
};

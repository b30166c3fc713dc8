import { setTimeout as sleep } from 'node:timers/promises';
import { atMost, fieldOf, median, mediansOf, type Section } from '../figures';
import { AGENTS, agents } from '../subjects/agents';
import { WatchedTerminal } from '../watched-terminal';
import { Workspace } from '../workspace';

const TRIES = 7;
const GOAL_MS = 150;
const ERASE_LINE = '\x15';
const HELD = 3;

async function measure(workspace: Workspace) {
  const tui = await agents.start(workspace, [['bash', '--norc']]);
  const terminal = new WatchedTerminal(workspace, tui);
  await terminal.shows((text) => text.includes('bash-'));
  terminal.stopEmulating();
  const times: number[] = [];
  for (let i = 0; i < TRIES; i++) {
    await terminal.timeUntil('&', () => terminal.type('&'));
    const sent = await workspace.run([...AGENTS, 'send', 'pane0', ': %']).catch((error) => error);
    if (sent.code !== HELD) throw new Error('the message was not held');
    times.push(await terminal.timeUntil('%', () => terminal.type(ERASE_LINE)));
    await sleep(300);
  }
  return { median: median(times), worst: Math.max(...times) };
}

export const release: Section = {
  name: 'release',
  about:
    'a held message in bash, from the key that erases the draft to the message on the terminal',
  async run({ runs }) {
    const results = await mediansOf(runs, { agents: () => Workspace.use(measure) });
    const goal = atMost(results.agents.worst, GOAL_MS);
    return [
      { name: 'Median', unit: 'ms', values: fieldOf(results, 'median') },
      { name: 'Worst', unit: 'ms', values: fieldOf(results, 'worst'), goal },
    ];
  },
};

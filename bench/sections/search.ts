import { setTimeout as sleep } from 'node:timers/promises';
import { atMost, fieldOf, mediansOf, type Section } from '../figures';
import { logLine } from '../lines.js';
import { AGENTS, agents } from '../subjects/agents';
import { WatchedTerminal } from '../watched-terminal';
import { Workspace } from '../workspace';

const ROWS = 10_000;
const PREFIX = '\x1d';
/** Each target is followed by a character that shows only once the view has got there. */
const TARGETS = new Map([
  [0, 'oldest %'],
  [ROWS / 2, 'middle &'],
]);

async function measure(workspace: Workspace) {
  const lines = Array.from({ length: ROWS }, (_, n) => TARGETS.get(n) ?? logLine(n, true));
  const file = workspace.file('log', `${lines.join('\n')}\nthe end\n`);
  const tui = await agents.start(workspace, [['sh', '-c', 'cat "$0" -', file], ['cat']]);
  const [searcher, typist] = [tui, [...AGENTS, 'attach', 'pane1']].map(
    (command) => new WatchedTerminal(workspace, command),
  );
  await searcher.shows((text) => text.includes('the end'));
  await sleep(2000);
  for (const terminal of [searcher, typist]) terminal.stopEmulating();

  let searching = true;
  const typing = typist.typeKeys(() => searching);
  const first = await searcher.timeUntil('%', () => searcher.type(`${PREFIX}/oldest\r`));
  await sleep(200);
  const later = await searcher.timeUntil('&', () => searcher.type('/middle\r'));
  searching = false;
  return { first, later, echo: Math.max(...(await typing).times) };
}

export const search: Section = {
  name: 'search',
  about: `searching ${ROWS} rows of history, from the keys to the match on the terminal`,
  async run({ runs }) {
    const results = await mediansOf(runs, { agents: () => Workspace.use(measure) });
    const figure = (name: string, field: string) => {
      const values = fieldOf(results, field);
      return { name, unit: 'ms', values, goal: atMost(values.agents, 100) };
    };
    return [
      figure('First search, which fetches every row', 'first'),
      figure('A later search', 'later'),
      figure('Echo in another pane meanwhile, worst', 'echo'),
    ];
  },
};

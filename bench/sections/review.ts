import { setTimeout as sleep } from 'node:timers/promises';
import { atMost, fieldOf, mediansOf, type Section } from '../figures';
import { AGENTS, agents } from '../subjects/agents';
import { WatchedTerminal } from '../watched-terminal';
import { Workspace } from '../workspace';

const LINES = 10_000;
const PREFIX = '\x1d';
/** The first and the last line each hold a character that shows only once the view has got there. */
const MARKS = new Map([
  [0, '%'],
  [LINES - 1, '&'],
]);

async function measure(workspace: Workspace, files: number) {
  const git = (...args: string[]) =>
    workspace.run(['git', '-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', ...args]);
  await git('init', '--quiet');
  workspace.file('.gitignore', '*\n!*.ts\n');
  await git('commit', '--quiet', '--allow-empty', '--message', 'Start');
  const tui = await agents.start(workspace, [['cat'], ['cat']]);
  const code = Array.from(
    { length: LINES },
    (_, n) => `export const value${n} = compute('${MARKS.get(n) ?? 'text'}', ${n}); // a remark\n`,
  );
  for (let file = 0; file < files; file++) {
    const part = code.slice((file * LINES) / files, ((file + 1) * LINES) / files);
    workspace.file(`part-${String(file).padStart(3, '0')}.ts`, part.join(''));
  }
  const [reviewer, typist] = [tui, [...AGENTS, 'attach', 'pane1']].map(
    (command) => new WatchedTerminal(workspace, command),
  );
  await reviewer.shows((text) => text.includes('pane1'));
  await sleep(3000);
  for (const terminal of [reviewer, typist]) terminal.stopEmulating();

  let reviewing = true;
  const typing = typist.typeKeys(() => reviewing);
  const open = await reviewer.timeUntil('%', () => reviewer.type(`${PREFIX}g`));
  await sleep(500);
  const end = await reviewer.timeUntil('&', () => reviewer.type('G'));
  reviewing = false;
  return { open, end, echo: Math.max(...(await typing).times) };
}

export const review: Section = {
  name: 'review',
  about: `the first review of a session, of a diff of ${LINES} lines of TypeScript`,
  async run({ runs }) {
    const results = await mediansOf(runs, {
      '1 file': () => Workspace.use((workspace) => measure(workspace, 1)),
      '100 files': () => Workspace.use((workspace) => measure(workspace, 100)),
    });
    const figure = (name: string, field: string, most: number) => {
      const values = fieldOf(results, field);
      return { name, unit: 'ms', values, goal: atMost(Math.max(...Object.values(values)), most) };
    };
    return [
      figure('From the key until the diff shows', 'open', 300),
      figure('Going to its end', 'end', 100),
      figure('Echo in another pane meanwhile, worst', 'echo', 50),
    ];
  },
};

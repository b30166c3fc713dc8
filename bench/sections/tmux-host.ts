import { atMost, fieldOf, median, mediansOf, quantile, type Section } from '../figures';
import { bigFile, FILE_MB, Panes } from '../panes';
import { agents, AGENTS } from '../subjects/agents';
import { isInstalled, type Subject } from '../subjects/subject';
import { tmux } from '../subjects/tmux';
import { during } from '../watched-terminal';
import { Workspace } from '../workspace';

const throughTmux: Subject = {
  name: 'tmux host',
  version: tmux.version,
  async start(workspace, commands) {
    const attach = await tmux.start(workspace, commands);
    workspace.defer(() => workspace.run([...AGENTS, 'broker', 'stop']));
    await workspace.run([
      ...AGENTS,
      'host',
      'add',
      't',
      '--tmux',
      attach[attach.indexOf('-S') + 1],
    ]);
    return [...AGENTS, 'tui'];
  },
};

function measure(subject: Subject, seconds: number) {
  return Workspace.use(async (workspace) => {
    const panes = await Panes.open(workspace, subject, 1);
    const { times } = await panes.terminal.typeKeys(during(seconds / 2));
    return {
      echo: median(times),
      slowEcho: quantile(times, 0.95),
      cat: await panes.cat(bigFile(workspace)),
    };
  });
}

export const tmuxHost: Section = {
  name: 'tmux-host',
  about: 'one pane in the TUI: a local one, and one of a tmux server that was added as a host',
  async run({ runs, seconds }) {
    if (!isInstalled(throughTmux)) return [];
    const results = await mediansOf(runs, {
      local: () => measure(agents, seconds),
      'tmux host': () => measure(throughTmux, seconds),
    });
    const echo = fieldOf(results, 'echo');
    return [
      {
        name: 'Echo, median',
        unit: 'ms',
        values: echo,
        goal: atMost(echo['tmux host'], 2 * echo.local, '2 x local'),
      },
      { name: 'Echo, p95', unit: 'ms', values: fieldOf(results, 'slowEcho') },
      { name: `cat of ${FILE_MB} MB`, unit: 'MB/s', values: fieldOf(results, 'cat') },
    ];
  },
};

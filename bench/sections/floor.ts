import { fieldOf, median, mediansOf, type Section } from '../figures';
import { Panes } from '../panes';
import { agents } from '../subjects/agents';
import { bareRelay } from '../subjects/bare-relay';
import { isInstalled, type Subject } from '../subjects/subject';
import { tmux } from '../subjects/tmux';
import { memoryOf } from '../usage';
import { during } from '../watched-terminal';
import { Workspace } from '../workspace';

function measure(subject: Subject, seconds: number) {
  return Workspace.use(async (workspace) => {
    const { terminal, pids, firstFrameMs } = await Panes.open(workspace, subject, 1);
    const { times } = await terminal.typeKeys(during(seconds / 2));
    return { echo: median(times), memory: memoryOf(pids), firstFrameMs };
  });
}

export const floor: Section = {
  name: 'floor',
  about: 'one quiet pane, beside two Node processes that only pass bytes along',
  async run({ runs, seconds }) {
    const subjects = [agents, bareRelay, tmux].filter(isInstalled);
    console.log();
    const measures = subjects.map((subject) => [subject.name, () => measure(subject, seconds)]);
    const results = await mediansOf(runs, Object.fromEntries(measures));
    return [
      { name: 'Echo, median', unit: 'ms', values: fieldOf(results, 'echo') },
      { name: 'Memory', unit: 'MB', values: fieldOf(results, 'memory') },
      { name: 'First frame', unit: 'ms', values: fieldOf(results, 'firstFrameMs') },
    ];
  },
};

import { join } from 'node:path';
import type { Subject } from './subject';

const SESSION = 'bench';
const COLUMNS = 3;

export const zellij: Subject = {
  name: 'zellij',
  version: ['zellij', '--version'],
  async start(workspace, commands) {
    const panes = commands.map(
      ([program, ...args], index) =>
        `pane name="pane${index}" command="${program}" focus=${index === 0} { args ${args.map((arg) => `"${arg}"`).join(' ')}; }`,
    );
    const rows = Array.from({ length: panes.length / COLUMNS }, (_, row) =>
      panes.slice(row * COLUMNS, (row + 1) * COLUMNS),
    );
    const layout = workspace.file(
      'layout.kdl',
      `layout {\n${rows.map((row) => `pane split_direction="vertical" {\n${row.join('\n')}\n}`).join('\n')}\n}\n`,
    );
    workspace.env.ZELLIJ_SOCKET_DIR = join(workspace.dir, 'zellij');
    workspace.env.TMPDIR = workspace.dir;
    workspace.env.ZELLIJ_CONFIG_FILE = workspace.file(
      'zellij.kdl',
      `default_layout "${layout}"\nshow_startup_tips false\nshow_release_notes false\nsession_serialization false\n`,
    );
    await workspace.run(['zellij', 'attach', '--create-background', SESSION]);
    workspace.defer(() => workspace.run(['zellij', 'kill-session', SESSION]));
    return ['zellij', 'attach', SESSION];
  },
};

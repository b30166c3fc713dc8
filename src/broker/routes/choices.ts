import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { findProgram } from '../../config/find-program';
import { resolveFolder } from '../../config/folders';
import { kindsInForce } from '../../kinds';
import type { choiceRoutes } from '../../protocol/routes/choices';
import type { Handlers } from './handlers';

const EVERYDAY_PROGRAMS = ['bash', 'zsh', 'fish', 'vim', 'nvim'];
/** More than anybody reads; the next letter typed narrows them. */
const MAX_FOLDERS = 500;

export const choiceHandlers: Handlers<typeof choiceRoutes> = {
  async folders({ typed, cwd }) {
    const parent = typed.slice(0, typed.lastIndexOf('/') + 1);
    const start = typed.slice(parent.length).normalize();
    const folder = resolveFolder(parent, cwd);
    const entries = (await readdir(folder, { withFileTypes: true }).catch(() => []))
      .filter((entry) => entry.isDirectory() || entry.isSymbolicLink())
      .map(({ name }) => name)
      .filter((name) => (start ? name.normalize().startsWith(start) : !name.startsWith('.')))
      .sort()
      .slice(0, MAX_FOLDERS);
    const stats = await Promise.all(
      entries.map((name) => stat(join(folder, name)).catch(() => {})),
    );
    return entries.filter((_, at) => stats[at]?.isDirectory()).map((name) => `${parent}${name}/`);
  },

  programs({ path = process.env.PATH, shell = process.env.SHELL }, { broker }) {
    const agents = kindsInForce(broker.config.kinds).flatMap((kind) => kind.command ?? []);
    const programs = new Set([...agents, basename(shell || 'sh'), ...EVERYDAY_PROGRAMS]);
    return [...programs].filter((program) => findProgram(program, path));
  },
};

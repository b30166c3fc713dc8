import { realpath } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { loadTeamFile, TEAM_FILE } from '../config/team-file';
import { checkoutsOf, topOf } from './repository';

/** A checkout, and what its agents.toml asks for each worktree. */
export interface Project {
  repository: string;
  source: string;
  /** The way from `source` to the folder that was asked about. */
  subfolder: string;
  file: string;
  copy: string[];
  setup?: string;
}

export async function projectOf(folder: string): Promise<Project> {
  const source = await topOf(folder);
  const [own] = await checkoutsOf(source);
  const file = join(source, TEAM_FILE);
  return {
    repository: own?.path ?? source,
    source,
    subfolder: relative(source, await realpath(folder)),
    file,
    copy: [],
    ...loadTeamFile(file)?.worktree,
  };
}

// Which running agent is a member of a team file. Two projects may both have an `api`.
import { createHash } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { basename, normalize } from 'node:path';
import { freeName } from '../client/names';
import type { Member } from '../config/team-file';
import { LOCAL_HOST } from '../protocol/address';
import type { AgentInfo, TeamPlace } from '../protocol/agent';
import { askProgram } from '../system/child';

/** The agent that a member already has, or else the place in which to start one. */
export async function findMember(
  member: Member,
  teamFolder: string,
  agents: AgentInfo[],
): Promise<{ known?: AgentInfo; place: TeamPlace }> {
  const folder = await projectFolderOf(teamFolder);
  // A digest, so that no path of this machine goes to a box.
  const project = createHash('sha256').update(folder).digest('hex').slice(0, 16);
  const placed = (name: string) => ({ project, member: member.name, name });
  // One that has been renamed has left the team.
  const started = agents.find(
    ({ team, name }) =>
      team?.project === project && team.member === member.name && team.name === name,
  );
  if (started) return { known: started, place: placed(started.name) };
  const namesake = agents.find(({ name }) => name === member.name);
  if (!namesake) return { place: placed(member.name) };
  const isOwn = namesake.team
    ? namesake.team.project === project
    : await worksFor(namesake, member, folder);
  if (isOwn) return { known: namesake, place: placed(member.name) };
  const taken = agents.map(({ name }) => name);
  return { place: placed(freeName(`${basename(folder, '.git')}-${member.name}`, taken)) };
}

/** For an agent that was started by hand, or by an older release, only its folder can tell. */
async function worksFor(
  { cwd, branch }: AgentInfo,
  { host, folder = '.' }: Member,
  project: string,
): Promise<boolean> {
  if (host === LOCAL_HOST)
    return [project, await projectFolderOf(folder)].includes(await projectFolderOf(cwd));
  // A folder on a host is relative to a home that is not known here, and a worktree is elsewhere.
  const tail = normalize(`/${folder.replace(/^~/, '')}/`);
  return !cwd || branch !== null || `${cwd}/`.includes(tail);
}

/** The same for all the worktrees of a repository. Outside git, the folder itself. */
async function projectFolderOf(folder: string): Promise<string> {
  if (!existsSync(folder)) return folder;
  const args = ['-C', folder, 'rev-parse', '--path-format=absolute', '--git-common-dir'];
  const found = await askProgram('git', args).catch(() => '');
  return realpathSync(found.replace(/(\/\.git)?\n$/, '') || folder);
}

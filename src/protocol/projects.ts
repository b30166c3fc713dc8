import type { AgentInfo } from './agent';

type Placed = Pick<AgentInfo, 'host' | 'projectKey' | 'projectFolder'>;

/**
 * A name for each `projectKey` of these agents, which are oldest first: that of its folder, with as
 * many of the folders above as tell it from the others.
 */
export function nameProjects(agents: Placed[]): Map<string, string> {
  const projects = new Map<string, { parts: string[]; host: string; isUsual: boolean }>();
  for (const { projectKey: key, projectFolder, host } of agents) {
    if (!key || projectFolder === null) continue;
    // A bare repository is `NAME.git`, or `NAME/.bare` beside its worktrees.
    const parts = projectFolder
      .replace(/\/?\.git$|\/\.bare$/, '')
      .split('/')
      .filter(Boolean);
    // Of several clones, one that is called as its origin is gives the name.
    const isUsual = key.endsWith(`/${parts.at(-1)}`);
    const known = projects.get(key);
    if (!known || (isUsual && !known.isUsual)) projects.set(key, { parts, host, isUsual });
  }
  const names = new Map<string, string>();
  const settle = (group: [string, { parts: string[]; host: string }][], depth: number) => {
    const byName = new Map<string, typeof group>();
    for (const entry of group) {
      const name = entry[1].parts.slice(-depth).join('/') || '/';
      byName.set(name, [...(byName.get(name) ?? []), entry]);
    }
    for (const [name, same] of byName) {
      const differ = new Set(same.map(([, { parts }]) => parts.join('/'))).size > 1;
      if (differ) settle(same, depth + 1);
      // One path on several hosts.
      else
        for (const [key, { host }] of same)
          names.set(key, same.length > 1 ? `${name}@${host}` : name);
    }
  };
  settle([...projects], 1);
  return names;
}

/** Each broker names the projects among its own agents. This names them among all. */
export function withProjectNames(agents: AgentInfo[]): AgentInfo[] {
  const names = nameProjects(agents);
  return agents.map((agent) => {
    const project = names.get(agent.projectKey ?? '') ?? agent.project;
    return project === agent.project ? agent : { ...agent, project };
  });
}

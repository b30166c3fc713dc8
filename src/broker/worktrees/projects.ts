import { hostname } from 'node:os';
import { locate, mainFolderOf, originOf } from '../../git/repository';
import { nameProjects } from '../../protocol/projects';
import { waitAtMost } from '../../system/wait';
import type { Agent } from '../agent';
import { logged } from '../log';
import type { Registry } from '../registry';
import { folderOf, type Workplaces } from './workplaces';

/** So that the reply to a spawn has the name. */
const ORIGIN_WAIT_MS = 1000;

/** Keeps the `project` of each agent in step with its folder. */
export class Projects {
  private readonly placed = new WeakMap<Agent, { folder: string; origin?: Promise<void> }>();

  constructor(
    private readonly registry: Registry,
    private readonly workplaces: Workplaces,
  ) {
    registry.on('added', (agent) => this.place(agent));
    registry.on('changed', (agent) => {
      if (this.placed.get(agent)?.folder !== folderOf(agent.record)) this.place(agent);
    });
    registry.on('removed', () => this.name());
  }

  settled(agent: Agent): Promise<void> {
    return waitAtMost(this.placed.get(agent)?.origin, ORIGIN_WAIT_MS);
  }

  /** Also for when its folder may have become a repository, or got an origin. */
  place(agent: Agent): void {
    const { record, host, work } = agent;
    const folder = folderOf(record);
    const location = host.lacks.files ? undefined : locate(folder);
    const own = record.worktree?.path === location?.top ? record.worktree : undefined;
    // Git may not know where the first checkout is, if its git folder lies apart.
    const main = location && mainFolderOf(location);
    const isLost = own && main === location?.common && locate(own.source)?.gitFolder === main;
    const projectFolder = isLost ? own.source : (main ?? folder);
    const ownKey = `${host.lacks.files ? host.name : hostname()}:${location?.common ?? folder}`;
    if (work.projectFolder !== projectFolder || !work.projectKey)
      this.set(agent, { projectFolder, projectKey: ownKey });

    const entry: { folder: string; origin?: Promise<void> } = { folder };
    this.placed.set(agent, entry);
    if (!location) return;
    entry.origin = this.workplaces
      .git(record, location.top)
      .then(originOf)
      .then((origin) => {
        const projectKey = origin ?? ownKey;
        if (this.placed.get(agent) === entry && agent.work.projectKey !== projectKey)
          this.set(agent, { projectFolder, projectKey });
      })
      .catch(logged('asking for an origin'));
  }

  private set(agent: Agent, place: { projectFolder: string; projectKey: string }): void {
    agent.work = { ...agent.work, ...place };
    agent.changed();
    this.name();
  }

  private name(): void {
    const agents = this.registry.all();
    const names = nameProjects(agents.map(({ work, record }) => ({ ...work, host: record.host })));
    for (const agent of agents) {
      const project = names.get(agent.work.projectKey ?? '') ?? null;
      if (project === agent.work.project) continue;
      agent.work = { ...agent.work, project };
      agent.changed();
    }
  }
}

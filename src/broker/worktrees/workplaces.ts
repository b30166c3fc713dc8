// From an agent to git: which checkout is its, what that is compared with, and how git runs there.
import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import type { Home } from '../../config/home';
import { comparingFiles, type Comparison } from '../../git/diff';
import { Git } from '../../git/git';
import { locate, locateOrFail, provenMainFolder } from '../../git/repository';
import { baseOfFolder, baseOfWorktree, followRenames, type Base } from '../../git/worktree';
import type { Environment } from '../../protocol/routes/agents';
import type { AgentRecord } from '../agent-record';
import type { Logins } from '../login/logins';
import { inheritable } from '../pty/pane-environment';
import type { Registry } from '../registry';
import type { Trust } from './trust';

/** An agent, or what is left of one whose worktree was kept. */
export type Worker = Pick<
  AgentRecord,
  'id' | 'name' | 'cwd' | 'lastFolder' | 'worktree' | 'startCommit' | 'guarded'
>;

/** Whoever asked. Work that nobody asked for has no caller. */
export interface Caller {
  env?: Environment;
  signal?: AbortSignal;
}

export const folderOf = ({ cwd, lastFolder }: Worker): string => lastFolder ?? cwd;

/** An agent's worktree stays its checkout, wherever it goes meanwhile. */
export const checkoutFolderOf = (worker: Worker): string =>
  worker.worktree?.path ?? folderOf(worker);

export class Workplaces {
  /** What each agent was started with. It holds keys, so it is never stored. */
  private readonly environments = new Map<string, Environment>();

  constructor(
    private readonly broker: { home: Home; registry: Registry; logins: Logins },
    readonly trust: Trust,
  ) {
    broker.registry.on('removed', ({ id }) => this.environments.delete(id));
  }

  launched(id: string, env: Environment): void {
    this.environments.set(id, env);
  }

  /** Git in any folder, on behalf of this agent. */
  async git(worker: Worker, folder: string, caller?: Caller): Promise<Git> {
    const { home, logins } = this.broker;
    const env =
      caller?.env ??
      this.environments.get(worker.id) ??
      (caller ? await logins.environmentFor(undefined) : (process.env as Environment));
    return new Git(folder, {
      env: { ...inheritable(env), ...home.env },
      guarded: worker.guarded && !this.isFamiliar(folder),
      signal: caller?.signal,
      scratch: home.runtime,
    });
  }

  /** Git at the top of the agent's checkout. */
  checkout(worker: Worker, caller?: Caller): Promise<Git> {
    return this.git(worker, locateOrFail(checkoutFolderOf(worker)).top, caller);
  }

  /** Compares the agent's files with its base. `git` is from `checkout`. */
  async compare<T>(git: Git, worker: Worker, read: (files: Comparison, base: Base) => Promise<T>) {
    const { worktree, cwd, startCommit = null } = worker;
    const [start, here] = [locate(cwd), locateOrFail(git.folder)];
    // A shell may have gone on to another repository.
    const moved = worker.lastFolder !== undefined && start?.common !== here.common;
    const base = worktree
      ? await baseOfWorktree(git, await followRenames(git, worktree))
      : await baseOfFolder(git, moved ? 'HEAD' : startCommit);
    const stayed = !worktree && start?.top === here.top && isInside(folderOf(worker), cwd);
    const subfolder = stayed ? relative(here.top, realpathSync(cwd)) : '';
    const what = { tree: base.tree, copy: worktree?.copy ?? [], subfolder };
    return comparingFiles(git, what, (comparison) => read(comparison, base));
  }

  /** An earlier release stored nothing of where the person starts agents, but those agents may still be here. */
  private isFamiliar(folder: string): boolean {
    const main = provenMainFolder(folder);
    return (
      this.trust.isFamiliar(folder) ||
      this.broker.registry
        .all()
        .some(({ record }) => !record.guarded && main && provenMainFolder(record.cwd) === main)
    );
  }
}

export function isInside(folder: string, outer: string): boolean {
  const real = (path: string) => {
    try {
      return realpathSync(path);
    } catch {
      return path;
    }
  };
  return `${real(folder)}/`.startsWith(`${real(outer)}/`);
}

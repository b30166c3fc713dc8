// Checkpoints of one checkout. They live in a private repository that borrows the real one's objects, and
// hold each file's bytes as they are on the disk: no filter or conversion runs, and no hook.
import { constants, existsSync, type Stats } from 'node:fs';
import { access, mkdir, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { AgentsError, codeOf } from '../protocol/errors';
import {
  MAX_CHECKPOINT_BYTES,
  MAX_CHECKPOINT_FILE_BYTES,
  MAX_CHECKPOINT_FILES,
  MIB,
} from '../protocol/limits';
import { Git } from './git';
import { NO_HOOKS } from './guard';
import { bytesOf, foldersOf, pathOf, statOf, within } from './names';
import { locateOrFail, submodulesOf } from './repository';
import {
  borrowObjects,
  commitTree,
  differences,
  isAbsent,
  isNested,
  namesOf,
  stage,
  statusOf,
  type Uncommitted,
} from './trees';

const SETTINGS = [
  ...NO_HOOKS,
  ...['core.bare=false', 'core.sparseCheckout=false', 'core.ignoreStat=false'],
  // Each write of the index is then as long as the change, and not as the checkout.
  'core.splitIndex=true',
  'splitIndex.sharedIndexExpire=now',
];
const NO_CONVERSION = '* -text !eol !filter -ident !working-tree-encoding\n';
/** What the real repository knows about its file system, and about what to ignore. */
const INHERITED = '^core\\.(filemode|symlinks|ignorecase|precomposeunicode|excludesfile)$';
/** So that the file system's threads are not kept from the broker's own writes. */
const STATS_AT_ONCE = 64;

/** The files that a checkpoint does not hold. It is the message of its commit. */
export interface Omissions {
  ignored: string[];
  /** Too large, unreadable, or a repository of its own; each with a value that changes when it does. */
  skipped: [name: string, stamp: string][];
}

export interface Checkpoint {
  commit: string;
  /** When the newest of its changes was made. It is true of any moment since. */
  changedAt: number;
  /** The size of the files that it added to the store. */
  bytes: number;
}

/** Calls must not overlap. */
export class CheckpointStore {
  readonly git: Git;

  /** `real` is at the top of the checkout. `own` is the broker's folder, which may be inside that. */
  constructor(
    readonly real: Git,
    private readonly folder: string,
    private readonly own: string,
  ) {
    const variables = { GIT_DIR: folder, GIT_WORK_TREE: real.folder, GIT_OPTIONAL_LOCKS: '1' };
    this.git = new Git(real.folder, { ...real.context, guarded: false }, variables, SETTINGS);
  }

  async take(): Promise<Checkpoint> {
    if (existsSync(join(this.folder, 'index'))) {
      try {
        return await this.read();
      } catch (error) {
        // A crash may have left the index broken, or the real repository has lost what that names.
        if (codeOf(error) !== 'failed') throw error;
      }
    }
    await this.prepare();
    return this.read();
  }

  /** For comparing checkpoints. It reads no index, so it may run beside any other call. */
  reader(signal?: AbortSignal): Git {
    return this.git.with({ GIT_INDEX_FILE: join(this.folder, 'no-index') }).until(signal);
  }

  private async read(): Promise<Checkpoint> {
    const inside = relative(this.real.folder, this.own);
    const pathspec = inside.startsWith('..') ? [] : ['--', '.', `:(exclude,literal)${inside}`];
    const all = await statusOf(
      this.git,
      '--ignored=matching',
      '--ignore-submodules=all',
      ...pathspec,
    );
    const { files, skipped, bytes } = await this.sort(all.filter(({ state }) => state !== '!!'));
    // A file that has grown too large must not stay in the tree as it was.
    await stage(this.git, [
      ...files,
      ...skipped.map(([name]) => ({ name, state: ' D' })).filter((file) => !isNested(file)),
    ]);
    const ignored = namesOf(all.filter(({ state }) => state === '!!'));
    const commit = await this.commit({ ignored, skipped }, files.length + skipped.length > 0);
    const times = await inBatches(files, (file) => this.changedAt(file));
    return { commit, bytes, changedAt: times.reduce((a, b) => Math.max(a, b), 0) };
  }

  async omissionsOf(commit: string): Promise<Omissions> {
    const text = await this.git.run(['cat-file', 'commit', commit]);
    return JSON.parse(text.slice(text.indexOf('\n\n'))) as Omissions;
  }

  /** What changed between two checkpoints. Of an `unknown` file, one of them lacks the content. */
  async changes(start: string, end: string) {
    const [before, after] = [await this.omissionsOf(start), await this.omissionsOf(end)];
    const [was, is] = [new Map(before.skipped), new Map(after.skipped)];
    const skipped = [...was.keys(), ...is.keys()];
    const [isSkipped, wasIgnored] = [within(skipped), within(before.ignored)];
    const all = await differences(this.git, start, end);
    const doubtful = new Set(
      all.filter(({ name, from }) => isSkipped(name) || (isAbsent(from) && wasIgnored(name))),
    );
    const grown = skipped.filter((name) => was.get(name) !== is.get(name));
    return {
      known: all.filter((change) => !doubtful.has(change)),
      doubtful: [...doubtful],
      unknown: [...new Set([...grown, ...namesOf([...doubtful])])],
    };
  }

  /** Deletes what only other checkpoints hold. One that has just been taken may not be listed yet. */
  async keepOnly(commits: string[]): Promise<void> {
    if (existsSync(this.folder))
      await this.git.in(this.folder).run(['prune', '--expire=1.minute.ago', ...commits]);
  }

  /** The index starts with the real one's files and none of its dates, so git reads each file once. */
  private async prepare(): Promise<void> {
    const { real, folder, git } = this;
    const { common } = locateOrFail(real.folder);
    for (const name of ['HEAD', 'config', 'index', 'index.lock', 'info/exclude'])
      await rm(join(folder, name), { force: true });
    await mkdir(join(folder, 'info'), { recursive: true, mode: 0o700 });
    const format = await real.run(['rev-parse', '--show-object-format']);
    const init = ['init', '--quiet', '--bare', '--template=', `--object-format=${format}`, folder];
    await real.with({ GIT_DEFAULT_REF_FORMAT: 'files' }).run(init);
    await borrowObjects(join(folder, 'objects'), await repositoriesIn(real, common));
    await writeFile(join(folder, 'info/attributes'), NO_CONVERSION);
    await symlink(join(common, 'info/exclude'), join(folder, 'info/exclude'));
    const inherited = (await real.ask(['config', '-z', '--get-regexp', INHERITED])) ?? '';
    for (const [, key = '', value = ''] of inherited.matchAll(/([^\n\0]+)\n([^\0]*)\0/g))
      if (value !== (key === 'core.filemode' ? 'true' : '')) await git.run(['config', key, value]);

    const entries = await real
      .with({}, ...NO_HOOKS)
      .bytes(['ls-files', '-z', '-t', '--stage', '--recurse-submodules']);
    // Without the files that a sparse checkout leaves out, and with one version of a conflict.
    const input = entries
      .toString('latin1')
      .replace(/(\S) (\d+ \w+) \d(\t[^\0]*\0)/gy, (_, tag, entry: string, name: string) =>
        tag === 'S' ? '' : entry + name,
      );
    await git.run(['update-index', '-z', '--index-info'], { input: bytesOf(input) });
    await this.commit({ ignored: [], skipped: [] }, true);
  }

  /** HEAD follows, so that `git status` lists only what has changed since. */
  private async commit(omissions: Omissions, changed: boolean): Promise<string> {
    const tree = changed ? await this.git.run(['write-tree', '--missing-ok']) : 'HEAD^{tree}';
    const commit = await commitTree(this.git, tree, [], { message: JSON.stringify(omissions) });
    await writeFile(join(this.folder, 'HEAD.new'), `${commit}\n`);
    await rename(join(this.folder, 'HEAD.new'), join(this.folder, 'HEAD'));
    return commit;
  }

  private async sort(changed: Uncommitted[]) {
    if (changed.length > MAX_CHECKPOINT_FILES) throw tooLarge(`${MAX_CHECKPOINT_FILES} files`);
    const sorted = { files: [] as Uncommitted[], skipped: [] as Omissions['skipped'], bytes: 0 };
    const found = await inBatches(changed, async (file) => {
      const stats = await statOf(this.real.folder, file.name);
      return { file, stats, fits: !stats?.isFile() || (await this.fits(file.name, stats)) };
    });
    for (const { file, stats, fits } of found) {
      if (isNested(file)) sorted.skipped.push([file.name, 'repository']);
      else if (!fits) sorted.skipped.push([file.name, `${stats?.size} ${stats?.ctimeMs}`]);
      else {
        sorted.files.push(file);
        sorted.bytes += stats?.size ?? 0;
      }
    }
    if (sorted.bytes > MAX_CHECKPOINT_BYTES) throw tooLarge(`${MAX_CHECKPOINT_BYTES / MIB} MiB`);
    return sorted;
  }

  private fits(name: string, { size }: Stats): Promise<boolean> {
    return access(pathOf(this.real.folder, name), constants.R_OK).then(
      () => size <= MAX_CHECKPOINT_FILE_BYTES,
      () => false,
    );
  }

  /** The time of a deletion is that of the folder that lost the file. */
  private async changedAt({ name }: Uncommitted): Promise<number> {
    for (const each of [name, ...foldersOf(name), '']) {
      const stats = await statOf(this.real.folder, each);
      if (stats) return stats.ctimeMs;
    }
    return Infinity;
  }
}

function tooLarge(limit: string): AgentsError {
  return new AgentsError('too_large', `too large, since over ${limit} are new or changed`);
}

/** A repository, and those of its submodules at any depth. */
async function repositoriesIn(git: Git, common: string): Promise<string[]> {
  const all = [common];
  for (const path of await submodulesOf(git)) {
    const inner = git.in(join(git.folder, path));
    all.push(...(await repositoriesIn(inner, locateOrFail(inner.folder).common)));
  }
  return all;
}

async function inBatches<T, R>(items: T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let at = 0; at < items.length; at += STATS_AT_ONCE)
    results.push(...(await Promise.all(items.slice(at, at + STATS_AT_ONCE).map(work))));
  return results;
}

// What the person has agreed to run of a project's own choosing. A repository can come from anybody, and
// an agent that may only write files could write one, and then have us or another agent run it.
import { createHash } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import * as z from 'zod';
import type { Origin } from '../../git/create';
import { locate, provenMainFolder } from '../../git/repository';
import { grantsNothing, isSkillData, projectSettingsOf } from '../../kinds/project-settings';
import { AgentsError } from '../../protocol/errors';
import { MIB } from '../../protocol/limits';
import type { Collection } from '../store/collection';
import type { Store } from '../store/store';

const MAX_SETTINGS_FILES = 500;
const MAX_SETTINGS_BYTES = MIB;
const MAX_REMEMBERED = 2 * MAX_SETTINGS_FILES;

const Approval = z.object({ repository: z.string(), command: z.string() });
/** A repository or folder in which the person has started an agent, and the settings files it had then. */
const Familiar = z.object({ place: z.string(), settings: z.array(z.string()) });

const digestOf = (text: string) => createHash('sha256').update(text).digest('hex');
const placeOf = (folder: string) => provenMainFolder(folder) ?? folder;

export class Trust {
  private readonly stored: {
    approvals: Collection<z.infer<typeof Approval>>;
    familiar: Collection<z.infer<typeof Familiar>>;
  };
  private readonly approvals;
  private readonly familiar;

  constructor(store: Store) {
    this.stored = {
      approvals: store.collection('approvals', Approval),
      familiar: store.collection('familiar', Familiar),
    };
    this.approvals = new Map(this.stored.approvals.load());
    this.familiar = new Map(this.stored.familiar.load());
  }

  isApproved({ repository, setup }: Origin): boolean {
    return this.approvals.get(digestOf(repository))?.command === setup;
  }

  async approve({ repository }: Origin, command: string): Promise<void> {
    await this.stored.approvals.propose(digestOf(repository), { repository, command });
    this.approvals.set(digestOf(repository), { repository, command });
  }

  isFamiliar(folder: string): boolean {
    return this.familiar.has(digestOf(placeOf(folder)));
  }

  /** The person has started an agent in this folder. */
  async remember(folder: string): Promise<void> {
    const place = placeOf(folder);
    const key = digestOf(place);
    const found = await settingsAround(folder, projectSettingsOf());
    const known = this.familiar.get(key)?.settings;
    const fresh = found.flatMap(({ digest }) => (!digest || known?.includes(digest) ? [] : digest));
    if (fresh.length === 0 && (known || !locate(folder))) return;
    const value = { place, settings: [...(known ?? []), ...fresh].slice(-MAX_REMEMBERED) };
    this.familiar.set(key, value);
    await this.stored.familiar.save(key, value);
  }

  /** For an agent that another agent starts. It fails if the folder's settings could give it more than it asks for. */
  async checkSettings(folder: string, kind: string): Promise<void> {
    const known = new Set([...this.familiar.values()].flatMap(({ settings }) => settings));
    for (const { file, text, digest } of await settingsAround(folder, projectSettingsOf(kind))) {
      if (digest && (known.has(digest) || grantsNothing(file, text, this.isFamiliar(folder))))
        continue;
      throw new AgentsError(
        'unsupported',
        `${file} may drop approvals or run programs, and the person has started no agent with it as it is now`,
        'Ask them to start one in that project, or to give this server --allow-shell.',
      );
    }
  }
}

/** A file has the same digest in every checkout of a repository, and none if it could not be read whole. */
async function settingsAround(start: string, paths: string[]) {
  const location = locate(start);
  const files: string[] = [];
  const visit = async (path: string): Promise<void> => {
    const stats = files.length <= MAX_SETTINGS_FILES && (await stat(path).catch(() => undefined));
    if (!stats) return;
    if (!stats.isDirectory()) return void (isSkillData(path) || files.push(path));
    for (const name of await readdir(path).catch(() => [])) await visit(join(path, name));
  };
  const topOf = (path: string) => path.replace(/\/.*/, '');
  const tops = new Set(paths.map(topOf));
  // What is in the home folder is the person's own.
  const home = realpathSync(homedir());
  for (let folder = realpathSync(start); folder !== home; folder = dirname(folder)) {
    // Most folders have none, and every spawn asks.
    const has = new Set([...tops].filter((top) => existsSync(join(folder, top))));
    for (const path of paths) if (has.has(topOf(path))) await visit(join(folder, path));
    if (dirname(folder) === folder) break;
  }
  return Promise.all(
    files.map(async (file, at) => {
      const text = at < MAX_SETTINGS_FILES ? await smallText(file) : undefined;
      const inside = location && file.startsWith(`${location.top}/`);
      const name = inside ? join(placeOf(start), relative(location.top, file)) : file;
      return { file, text: text ?? '', digest: text !== undefined && digestOf(`${name}\0${text}`) };
    }),
  );
}

async function smallText(file: string): Promise<string | undefined> {
  try {
    const stats = await stat(file);
    if (!stats.isFile() || stats.size > MAX_SETTINGS_BYTES) return undefined;
    return new TextDecoder().decode(await readFile(file));
  } catch {
    return undefined;
  }
}

import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { unescape } from 'node:querystring';
import * as z from 'zod';
import { AgentsError, codeOf, messageOf } from '../../protocol/errors';
import { KeyedQueue, SerialQueue } from '../../system/serial-queue';
import { removeDurably, TEMPORARY_SUFFIX, writeDurably } from './atomic-file';

/** Raise it, and migrate in `read`, only for a change that an earlier release would misread. */
const FORMAT_VERSION = 1;

/** A failed change is tried again this often, until the disk takes it. */
const RETRY_MS = 1000;
/** These say nothing about the file, which may be read at the next try. */
const PASSING_ERRORS = ['EMFILE', 'ENFILE', 'ENOMEM', 'EAGAIN', 'EINTR', 'EIO'];

const Envelope = z.object({ version: z.int().min(1), data: z.unknown().optional() });

const serialize = (data: unknown) => `${JSON.stringify({ version: FORMAT_VERSION, data })}\n`;

/** A folder with one JSON file for each value, so that a change costs the same however many there are. */
export class Collection<T> {
  /** The keys whose files are damaged. Somebody may yet mend them. */
  readonly setAside = new Set<string>();
  /** Changes to a file apply in order. */
  private readonly changes = new KeyedQueue();
  /** What the folder should hold. */
  private readonly values = new Map<string, T>();
  /** The keys whose files are behind `values`. */
  private readonly behind = new Set<string>();
  private readonly retries = new SerialQueue();
  private retry?: NodeJS.Timeout;

  constructor(
    private readonly folder: string,
    private readonly schema: z.ZodType<T>,
    private readonly warn: (warning: string) => void,
    private readonly writeFile = writeDurably,
  ) {}

  /** Every value by its key. For the start of the broker: it clears what a crash left half written. */
  load(): Map<string, T> {
    for (const name of existsSync(this.folder) ? readdirSync(this.folder) : []) {
      const file = join(this.folder, name);
      if (name.endsWith(TEMPORARY_SUFFIX)) rmSync(file, { force: true });
      const [, key, damaged] = /^(.*)\.json(\.damaged-\d+)?$/.exec(name) ?? [];
      if (key === undefined) continue;
      const value = damaged ? undefined : this.read(file);
      if (value === undefined) this.setAside.add(unescape(key));
      else this.values.set(unescape(key), value);
    }
    return new Map(this.values);
  }

  /**
   * For what is already true. Resolves once the value, as it is now, is on the disk. If that fails it
   * rejects, and is tried again until it works.
   */
  save(key: string, data: T): Promise<void> {
    const content = serialize(data);
    return this.changes.run(key, () => {
      this.values.set(key, data);
      return this.catchUp(key, content);
    });
  }

  /** For what becomes true only if it can be stored. If that fails, it is as if it was never asked. */
  propose(key: string, data: T): Promise<void> {
    const content = serialize(data);
    return this.changes.run(key, async () => {
      await this.write(key, content);
      this.values.set(key, data);
    });
  }

  /** If that fails, the value stays. */
  remove(key: string): Promise<void> {
    return this.changes.run(key, async () => {
      await this.write(key, undefined);
      this.values.delete(key);
    });
  }

  /** Writes again the files that somebody has deleted. */
  restore(): void {
    for (const key of this.values.keys()) if (!existsSync(this.fileOf(key))) this.behind.add(key);
    this.tryAgain();
  }

  settledFor(key: string): Promise<void> {
    return this.changes.settledFor(key);
  }

  /** Gives what has failed one more try, and resolves to whether the disk now has it all. */
  async settled(): Promise<boolean> {
    this.tryAgain();
    await this.retries.settled;
    await this.changes.settled();
    return this.behind.size === 0;
  }

  private tryAgain(): void {
    clearTimeout(this.retry);
    this.retry = undefined;
    // One at a time: the cause may be a want of descriptors.
    void this.retries.run(async () => {
      for (const key of [...this.behind]) {
        const save = async () => {
          if (this.behind.has(key)) await this.catchUp(key, serialize(this.values.get(key)));
        };
        await this.changes.run(key, save).catch(() => {});
      }
    });
  }

  private async catchUp(key: string, content: string): Promise<void> {
    try {
      await this.write(key, content);
    } catch (error) {
      this.behind.add(key);
      this.retry ??= setTimeout(() => this.tryAgain(), RETRY_MS).unref();
      throw error;
    }
  }

  /** Without `content`, it removes the file. */
  private async write(key: string, content: string | undefined): Promise<void> {
    const file = this.fileOf(key);
    try {
      await (content === undefined ? removeDurably(file) : this.writeFile(file, content));
    } catch (error) {
      if (content !== undefined || codeOf(error) !== 'ENOENT')
        throw new AgentsError('storage', `cannot write to ${this.folder}: ${messageOf(error)}`);
    }
    this.behind.delete(key);
  }

  private fileOf(key: string): string {
    return join(this.folder, `${encodeURIComponent(key)}.json`);
  }

  private read(file: string): T | undefined {
    let version: number;
    try {
      const envelope = Envelope.parse(JSON.parse(new TextDecoder().decode(readFileSync(file))));
      version = envelope.version;
      if (version <= FORMAT_VERSION) return this.schema.parse(envelope.data);
    } catch (error) {
      if (PASSING_ERRORS.includes(codeOf(error) ?? ''))
        throw new AgentsError('storage', `cannot read ${file}: ${messageOf(error)}`);
      const aside = `${file}.damaged-${Date.now()}`;
      renameSync(file, aside);
      this.warn(`${file} is damaged, and was set aside as ${aside}`);
      return undefined;
    }
    throw new AgentsError(
      'storage',
      `${file} is from a newer version of agents (format ${version}; this one reads ${FORMAT_VERSION})`,
      'Upgrade agents, or set AGENTS_HOME to another folder.',
    );
  }
}

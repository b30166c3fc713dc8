import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { unescape } from 'node:querystring';
import * as z from 'zod';
import { AgentsError, codeOf, messageOf } from '../../protocol/errors';
import { KeyedQueue } from '../../system/serial-queue';
import { removeDurably, TEMPORARY_SUFFIX, writeDurably } from './atomic-file';

/** Raise it, and migrate in `read`, only for a change that an earlier release would misread. */
const FORMAT_VERSION = 1;

const Envelope = z.object({ version: z.int().min(1), data: z.unknown().optional() });

/** A folder with one JSON file for each value, so that a change costs the same however many there are. */
export class Collection<T> {
  /** Changes to a file apply in order. */
  private readonly changes = new KeyedQueue();

  constructor(
    private readonly folder: string,
    private readonly schema: z.ZodType<T>,
    private readonly warn: (warning: string) => void,
  ) {}

  /** Every value by its key. For the start of the broker: it clears what a crash left half written. */
  load(): Map<string, T> {
    const values = new Map<string, T>();
    for (const name of existsSync(this.folder) ? readdirSync(this.folder) : []) {
      const file = join(this.folder, name);
      if (name.endsWith(TEMPORARY_SUFFIX)) rmSync(file, { force: true });
      const value = name.endsWith('.json') ? this.read(file) : undefined;
      if (value !== undefined) values.set(unescape(name.slice(0, -'.json'.length)), value);
    }
    return values;
  }

  /** Resolves once the value, as it is now, is on the disk. */
  save(key: string, data: T): Promise<void> {
    const content = `${JSON.stringify({ version: FORMAT_VERSION, data })}\n`;
    return this.change(key, (file) => writeDurably(file, content));
  }

  remove(key: string): Promise<void> {
    return this.change(key, (file) =>
      removeDurably(file).catch((error: unknown) => {
        if (codeOf(error) !== 'ENOENT') throw error;
      }),
    );
  }

  settledFor(key: string): Promise<void> {
    return this.changes.settledFor(key);
  }

  settled(): Promise<void> {
    return this.changes.settled();
  }

  private change(key: string, apply: (file: string) => Promise<void>): Promise<void> {
    const file = join(this.folder, `${encodeURIComponent(key)}.json`);
    return this.changes.run(key, () =>
      apply(file).catch((error: unknown) => {
        throw new AgentsError('storage', `cannot write to ${this.folder}: ${messageOf(error)}`);
      }),
    );
  }

  private read(file: string): T | undefined {
    let version: number;
    try {
      const envelope = Envelope.parse(JSON.parse(new TextDecoder().decode(readFileSync(file))));
      version = envelope.version;
      if (version <= FORMAT_VERSION) return this.schema.parse(envelope.data);
    } catch {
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

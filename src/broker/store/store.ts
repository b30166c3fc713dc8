import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import type { ZodType } from 'zod';
import { log } from '../log';
import { writeDurably } from './atomic-file';
import { Collection } from './collection';

/** All that outlasts the broker. Each part of the broker opens its own collection. */
export class Store extends EventEmitter<{ restore: [] }> {
  readonly warnings: string[] = [];
  private readonly collections: Pick<Collection<unknown>, 'settled' | 'restore'>[] = [];

  constructor(private readonly folder: string) {
    super();
  }

  collection<T>(name: string, schema: ZodType<T>, writeFile = writeDurably): Collection<T> {
    const warn = (warning: string) => {
      this.warnings.push(warning);
      log(warning);
    };
    const collection = new Collection(join(this.folder, name), schema, warn, writeFile);
    this.collections.push(collection);
    return collection;
  }

  /** Writes again the files that somebody has deleted. Whoever keeps files of their own listens. */
  restore(): void {
    for (const collection of this.collections) collection.restore();
    this.emit('restore');
  }

  /** Resolves when no write is under way, to whether the disk has every change. */
  async settled(): Promise<boolean> {
    const each = await Promise.all(this.collections.map((collection) => collection.settled()));
    return each.every(Boolean);
  }
}

import { existsSync, mkdirSync, realpathSync, watch, type FSWatcher } from 'node:fs';
import { basename, dirname } from 'node:path';
import { platform } from '../system/platform';

/** A save is several steps, between which the file may be missing or empty. */
const SETTLE_MS = 100;

/**
 * Says when a file has been saved, made or deleted. It watches folders, since editors replace the
 * file: the nearest one that exists, and the one where the file really is if it is a link.
 */
export class FileWatch {
  private watchers: FSWatcher[] = [];
  private target?: string;
  private settling?: NodeJS.Timeout;

  constructor(
    private readonly file: string,
    private readonly changed: () => void,
  ) {
    this.arm();
  }

  close(): void {
    clearTimeout(this.settling);
    for (const watcher of this.watchers.splice(0)) watcher.close();
  }

  private arm(): void {
    this.close();
    try {
      this.target = realpathSync(this.file);
    } catch {
      // A link's last target stays watched, for when it comes back.
    }
    for (const path of new Set([this.file, this.target ?? this.file])) this.watchFor(path);
  }

  private watchFor(path: string): void {
    const folder = dirname(path);
    // A folder that is itself deleted or moved is reported under its own name.
    const names = [basename(path), basename(folder), null];
    try {
      // The nearest folder that exists may be the home folder, with all that happens in it.
      if (platform.watchesWholeTree) mkdirSync(folder, { recursive: true, mode: 0o700 });
      const watcher = watch(folder, { persistent: false }, (_event, name) => {
        if (names.includes(name)) this.settle();
      });
      this.watchers.push(watcher.on('error', () => this.settle()));
    } catch {
      // When the folder is there, the system has no watches left, and saves go unnoticed.
      if (!existsSync(folder)) this.watchFor(folder);
    }
  }

  private settle(): void {
    clearTimeout(this.settling);
    this.settling = setTimeout(() => {
      this.arm();
      this.changed();
    }, SETTLE_MS).unref();
  }
}

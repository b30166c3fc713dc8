// An agent that has no flag for hooks is given a view of its home folder: links to the user's own
// files, with ours added. What it changes there has to reach the real folder.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { Mirror } from '../../kinds/hooks';
import { log } from '../log';

/** Time for the agent to finish writing a file, and for somebody's `rm -r` to get to our own files. */
const SETTLE_MS = 100;

function withParents(path: string): string[] {
  return path === '.' ? [path] : [...withParents(dirname(path)), path];
}

const entryAt = (path: string) => fs.lstatSync(path, { throwIfNoEntry: false });

export class HomeView {
  private watchers: fs.FSWatcher[] = [];
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly path: string,
    private readonly mirror: Mirror,
    /** Our own, by their paths within the view. */
    private readonly files: string[],
  ) {}

  /** Call it once our files are written. */
  link(): void {
    const { of, shared, signIn = [] } = this.mirror;
    for (const name of this.realFolders()) fs.mkdirSync(join(this.path, name), { recursive: true });
    for (const name of shared) fs.mkdirSync(join(of, name), { recursive: true });
    const existing = this.realFolders().flatMap((folder) =>
      fs.existsSync(join(of, folder))
        ? fs.readdirSync(join(of, folder)).map((name) => join(folder, name))
        : [],
    );
    // Through a link to a file that is not there yet, a first sign-in goes straight home.
    const expected = signIn.flatMap(({ file, part }) => (part ? [] : file));
    for (const name of [...existing, ...expected]) {
      if (!entryAt(join(this.path, name))) fs.symlinkSync(join(of, name), join(this.path, name));
    }
  }

  watch(): void {
    const changed = () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.keepSignIn(), SETTLE_MS);
    };
    const folders = new Set(this.mirror.signIn?.map(({ file }) => dirname(join(this.path, file))));
    try {
      this.watchers = [...folders].map((it) => fs.watch(it, changed).on('error', () => {}));
    } catch (error) {
      log('a sign-in will be kept only when its agent ends', error);
    }
    changed();
  }

  stopWatching(): void {
    clearTimeout(this.timer);
    for (const watcher of this.watchers) watcher.close();
  }

  /** What the agent made in the view goes where it would have been. */
  keepChanges(): void {
    if (!this.isWhole()) return;
    this.keepSignIn();
    const ours = new Set(this.files.flatMap(withParents));
    for (const folder of this.realFolders()) {
      for (const entry of fs.readdirSync(join(this.path, folder), { withFileTypes: true })) {
        const name = join(folder, entry.name);
        const target = join(this.mirror.of, name);
        if (entry.isSymbolicLink() || ours.has(name) || fs.existsSync(target)) continue;
        fs.cpSync(join(this.path, name), target, { recursive: true, force: false });
      }
    }
  }

  /** Otherwise somebody is deleting the view, and a missing link is no sign-out. */
  private isWhole(): boolean {
    return this.files.every((name) => fs.existsSync(join(this.path, name)));
  }

  private keepSignIn(): void {
    if (!this.isWhole()) return;
    for (const { file, part } of this.mirror.signIn ?? []) {
      try {
        this.keep(join(this.path, file), join(this.mirror.of, file), part);
      } catch (error) {
        log(`keeping ${file} failed`, error);
      }
    }
  }

  /** Ends with the link in place again. A later change to the original, made elsewhere, wins. */
  private keep(seen: string, original: string, part?: string): void {
    const entry = entryAt(seen);
    if (entry?.isSymbolicLink() || entry?.size === 0 || (part && !entry)) return;
    const before = fs.statSync(original, { throwIfNoEntry: false });
    const isLatest = (entry ?? fs.statSync(dirname(seen))).mtimeMs >= (before?.mtimeMs ?? 0);
    const partOf = (path: string) =>
      new RegExp(part ?? '').exec(fs.readFileSync(path, 'utf8'))?.[0];
    if (part && (!isLatest || partOf(seen) === (before && partOf(original)))) return;
    if (isLatest && entry) {
      const target = before ? fs.realpathSync(original) : original;
      fs.copyFileSync(seen, `${target}.new`);
      fs.renameSync(`${target}.new`, target);
    } else if (isLatest) {
      fs.rmSync(original, { force: true });
    }
    const link = `${this.path}.link`;
    fs.rmSync(link, { force: true });
    fs.symlinkSync(original, link);
    fs.renameSync(link, seen);
  }

  /** The folders above our files. They are real, and everything else in them is a link. */
  private realFolders(): string[] {
    return [...new Set(this.files.map(dirname).flatMap(withParents))];
  }
}

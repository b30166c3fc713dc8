// The package can be replaced or removed under a running broker. So the broker keeps a copy of the
// few files that it is made of, and after a crash the keeper starts that.
import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Home } from '../../config/home';
import { binaries } from '../pty/native';
import { INHERITANCE } from './inheritance';

const PREFIX = 'build-';
const HERE = dirname(fileURLToPath(import.meta.url));
const IS_COPY = INHERITANCE !== undefined && binaries.folder === HERE;

/** A file of the installed package's `dist/`, also for a broker that runs from its copy. */
export function installedFile(name: string): string {
  return join(IS_COPY && INHERITANCE ? dirname(INHERITANCE.installed) : HERE, name);
}

export class OwnBuild {
  /** Where the copy's `broker.js` is, or would be. */
  readonly entry: string;
  /** In memory, since the copy can be deleted too. */
  private readonly files = new Map<string, Buffer>();

  constructor(private readonly home: Home) {
    const within = (folder: string, wanted: RegExp) =>
      readdirSync(folder).flatMap((name) => (wanted.test(name) ? join(folder, name) : []));
    const hash = createHash('sha256');
    for (const path of [
      ...within(HERE, /^broker\.js$|\.cjs$/),
      ...within(binaries.folder, /^(pty\.node|spawn-helper)$/),
    ]) {
      const bytes = readFileSync(path);
      this.files.set(basename(path), bytes);
      hash.update(bytes);
    }
    this.files.set('package.json', Buffer.from('{"type":"module"}\n'));
    this.entry = join(home.runtime, PREFIX + hash.digest('hex').slice(0, 12), 'broker.js');
  }

  /** Writes the copy unless it is there, and removes those of other builds. */
  keep(): void {
    const folder = dirname(this.entry);
    this.remove(folder);
    if (![...this.files.keys()].every((name) => existsSync(join(folder, name)))) {
      const draft = `${folder}.new`;
      mkdirSync(draft, 0o700);
      for (const [name, bytes] of this.files)
        writeFileSync(join(draft, name), bytes, { mode: name === 'spawn-helper' ? 0o700 : 0o600 });
      rmSync(folder, { recursive: true, force: true });
      renameSync(draft, folder);
    }
    binaries.folder = folder;
  }

  remove(except?: string): void {
    const { runtime } = this.home;
    for (const name of existsSync(runtime) ? readdirSync(runtime) : []) {
      const folder = join(runtime, name);
      if (name.startsWith(PREFIX) && folder !== except)
        rmSync(folder, { recursive: true, force: true });
    }
  }
}

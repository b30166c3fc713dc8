import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { Home } from '../../config/home';
import type { Attachment } from '../../kinds/hooks';
import { log } from '../log';

/** The files of one launch. Each is private, since an agent's settings may hold keys. */
export class LaunchFolder {
  readonly path: string;
  /** What the agent is pointed at. Our own files lie beside it. */
  readonly view: string;
  private attachment: Attachment = {};

  constructor(home: Home, instance: string) {
    this.path = join(home.runtime, 'launches', `launch-${instance}`);
    this.view = join(this.path, 'view');
  }

  write(path: string, text: string): void {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, text, { mode: 0o600 });
  }

  fill(attachment: Attachment): void {
    this.attachment = attachment;
    const { files = {}, mirror } = attachment;
    for (const [name, text] of Object.entries(files)) this.write(join(this.view, name), text);
    if (!mirror) return;
    for (const name of mirror.shared) mkdirSync(join(mirror.of, name), { recursive: true });
    for (const folder of this.mirroredFolders()) {
      const original = join(mirror.of, folder);
      for (const name of existsSync(original) ? readdirSync(original) : []) {
        const link = join(this.view, folder, name);
        if (!existsSync(link)) symlinkSync(join(original, name), link);
      }
    }
  }

  remove(): void {
    try {
      this.keepNewFiles();
      // This removes links, and never what they point to.
      rmSync(this.path, { recursive: true, force: true, maxRetries: 3 });
    } catch (error) {
      log('clearing up a launch failed', error);
    }
  }

  /** What the agent made in a mirror, such as a first sign-in, goes where it would have been. */
  private keepNewFiles(): void {
    const { files = {}, mirror } = this.attachment;
    if (!mirror || !existsSync(this.view)) return;
    const ours = new Set(Object.keys(files).flatMap(withParents));
    for (const folder of this.mirroredFolders()) {
      for (const entry of readdirSync(join(this.view, folder), { withFileTypes: true })) {
        const name = join(folder, entry.name);
        const target = join(mirror.of, name);
        if (entry.isSymbolicLink() || ours.has(name) || existsSync(target)) continue;
        cpSync(join(this.view, name), target, { recursive: true, force: false });
      }
    }
  }

  /** The folders above our files. They are real, and everything else in them is a link. */
  private mirroredFolders(): Set<string> {
    return new Set(
      Object.keys(this.attachment.files ?? {})
        .map(dirname)
        .flatMap(withParents),
    );
  }
}

function withParents(path: string): string[] {
  return path === '.' ? [path] : [...withParents(dirname(path)), path];
}

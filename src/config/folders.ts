import { homedir } from 'node:os';
import { resolve } from 'node:path';

/** The absolute path of a folder as people write it, with `~` for their home. */
export function resolveFolder(folder = '.', from = homedir()): string {
  return resolve(
    from,
    folder.replace(/^~(?=\/|$)/, () => homedir()),
  );
}

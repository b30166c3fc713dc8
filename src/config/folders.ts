import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { AgentsError, codeOf } from '../protocol/errors';

/** The absolute path of a folder as people write it, with `~` for their home. */
export function resolveFolder(folder = '.', from = homedir()): string {
  return resolve(
    from,
    folder.replace(/^~(?=\/|$)/, () => homedir()),
  );
}

export function checkFolder(folder: string): void {
  try {
    if (statSync(folder).isDirectory()) return accessSync(folder, constants.X_OK);
  } catch (error) {
    const cause =
      codeOf(error) === 'ENOENT' ? 'does not exist' : `cannot be entered (${codeOf(error)})`;
    throw new AgentsError('failed', `the folder ${folder} ${cause}`);
  }
  throw new AgentsError('failed', `${folder} is not a folder`);
}

/** By what they are, since one folder has many names: through links, and on macOS in any case. */
export function isSameFolder(a: string, b: string): boolean {
  try {
    const [first, second] = [statSync(a, { bigint: true }), statSync(b, { bigint: true })];
    return first.dev === second.dev && first.ino === second.ino;
  } catch {
    return a === b;
  }
}

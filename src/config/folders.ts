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

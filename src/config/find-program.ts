import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

/** The file that `execvp` would run. */
export function findProgram(
  program: string,
  path = '/bin:/usr/bin',
  cwd = '.',
): string | undefined {
  const folders = program.includes('/') ? [''] : path.split(delimiter);
  return folders.map((folder) => resolve(cwd, folder, program)).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Homebrew, nvm and mise delete the Node that we run on when they upgrade it. */
export function findNode(): string {
  return findProgram(process.execPath) ?? findProgram('node', process.env.PATH) ?? 'node';
}

// A PTY's child reports a bad folder or program only on its screen, so both are checked first.
import { accessSync, constants, statSync } from 'node:fs';
import { findProgram } from '../../config/find-program';
import { AgentsError, codeOf } from '../../protocol/errors';
import type { Launch } from './pty-source';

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

export function checkLaunch({ command: [program = ''], cwd, env }: Launch): void {
  checkFolder(cwd);
  if (findProgram(program, env.PATH, cwd)) return;
  const cause = program.includes('/')
    ? 'was not found, or is not executable'
    : 'was not found on PATH';
  throw new AgentsError('failed', `the program ${program} ${cause}`);
}

// A PTY's child reports a bad folder or program only on its screen, so both are checked first.
import { findProgram } from '../../config/find-program';
import { checkFolder } from '../../config/folders';
import { AgentsError } from '../../protocol/errors';
import type { Launch } from './pty-source';

export function checkLaunch({ command: [program = ''], cwd, env }: Launch): void {
  checkFolder(cwd);
  if (findProgram(program, env.PATH, cwd)) return;
  const cause = program.includes('/')
    ? 'was not found, or is not executable'
    : 'was not found on PATH';
  throw new AgentsError('failed', `the program ${program} ${cause}`);
}

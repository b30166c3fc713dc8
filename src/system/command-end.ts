import type { ChildProcess } from 'node:child_process';
import { constants } from 'node:os';
import type { ExecEndFrame } from '../protocol/frames';

/** How a command has ended, with the exit code that a shell would give. */
export function endOf(child: ChildProcess): Promise<ExecEndFrame> {
  return new Promise((resolve) => {
    child.on('error', ({ code }: NodeJS.ErrnoException) => {
      const cause = code === 'ENOENT' ? 'was not found' : `cannot be run (${code})`;
      resolve({
        code: code === 'ENOENT' ? 127 : 126,
        error: `the program ${child.spawnfile} ${cause}`,
      });
    });
    child.on('close', (code, signal) =>
      resolve({ code: signal ? 128 + constants.signals[signal] : (code ?? 1) }),
    );
  });
}

import { once } from 'node:events';
import { AgentsError } from '../../protocol/errors';
import { KIB, WORKTREE_TIMEOUT_MS } from '../../protocol/limits';
import type { Environment } from '../../protocol/routes/agents';
import { printable } from '../../protocol/text';
import { inheriting } from '../../system/inherit';
import { withDeadline } from '../../system/wait';
import { PtySource } from '../pty/pty-source';

const SIZE = { cols: 200, rows: 50 };
/** Enough of its output to show why it failed. */
const TAIL = { bytes: 4 * KIB, lines: 5 };

/** Runs a project's set-up command, on a terminal of its own so that it ends with the broker. */
export async function runSetup(
  command: string,
  cwd: string,
  env: Environment,
  signal?: AbortSignal,
): Promise<void> {
  // Nobody can answer a question, so one must fail and not wait.
  const script = `exec </dev/null; ${command}`;
  const source = await PtySource.prepare(
    inheriting({ command: ['/bin/sh', '-ec', script], cwd, env }),
    SIZE,
  );
  let tail = Buffer.alloc(0);
  source.on('data', (bytes) => (tail = Buffer.concat([tail, bytes]).subarray(-TAIL.bytes)));
  const failure = (how: string) => {
    const lines = printable(tail.toString())
      .split('\n')
      .filter((line) => line.trim());
    const said = lines.slice(-TAIL.lines).join(' | ');
    return new AgentsError(
      'failed',
      `the set-up command ${how}: ${command}`,
      said && `It said: ${said}`,
    );
  };
  try {
    source.start();
    const exited = once(source, 'exit', { signal }) as Promise<[number]>;
    const [code] = await withDeadline(exited, WORKTREE_TIMEOUT_MS, () => failure('took too long'));
    if (code !== 0) throw failure(`failed with exit code ${code}`);
  } finally {
    await source.kill();
  }
}

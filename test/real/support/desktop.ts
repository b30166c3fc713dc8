import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';

/** Gives a sandbox a real X server, and so a clipboard. */
export async function addDesktop(box) {
  const server = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'unix', '-noreset'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  onTestFinished(() => void server.kill());
  box.env.DISPLAY = `:${String((await once(server.stdout, 'data'))[0]).trim()}`;
}

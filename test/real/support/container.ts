import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';

const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));
const HIDE = 'for folder in /mnt "$@"; do mount -t tmpfs tmpfs "$folder"; done; echo ready';

/** Namespaces with their own processes and an empty home, which see neither this checkout nor the laptop's files. */
export class Container {
  home = '/mnt';
  /** For `--exec`. It is a script, so that the host outlives a restart of the container. */
  command;
  private holder;

  static async start(laptop) {
    const container = new Container(laptop);
    onTestFinished(() => container.stop());
    await container.start();
    return container;
  }

  private constructor(private laptop) {
    this.command = join(laptop.dir, 'enter');
  }

  async start() {
    const namespaces = ['--map-root-user', '--mount', '--pid', '--kill-child', '--mount-proc'];
    // A shell as process 1 reaps the orphans.
    const init = ['sh', '-ec', `${HIDE}; sleep infinity; exit`, 'sh', CHECKOUT, this.laptop.dir];
    this.holder = spawn('unshare', [...namespaces, ...init], {
      cwd: '/',
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    await once(this.holder.stdout, 'data');
    const { pid } = this.holder;
    const enter = `nsenter -t ${pid} --user --mount --preserve-credentials --pid=/proc/${pid}/ns/pid_for_children`;
    const env = `env -i HOME=${this.home} PATH=${dirname(process.execPath)}:/usr/bin:/bin`;
    writeFileSync(this.command, `#!/bin/sh\nexec ${enter} ${env} "$@"\n`, { mode: 0o755 });
  }

  async stop() {
    if (this.holder.kill('SIGKILL')) await once(this.holder, 'exit');
  }

  /** Runs shell text in it. */
  sh(script, input = '') {
    return execFileSync(this.command, ['sh', '-ec', script], { encoding: 'utf8', input });
  }
}

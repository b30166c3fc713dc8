import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

const COMMAND_TIMEOUT_MS = 60_000;
const open = new Set<Workspace>();

/** A throwaway home with a clean environment, which owns whatever is started in it. */
export class Workspace {
  readonly dir = mkdtempSync(join(tmpdir(), 'agents-bench-'));
  readonly env: Record<string, string> = {
    PATH: process.env.PATH ?? '',
    HOME: this.dir,
    AGENTS_HOME: join(this.dir, 'agents'),
    TMUX_TMPDIR: this.dir,
    SHELL: '/bin/sh',
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    LANG: 'C.UTF-8',
  };
  private readonly cleanups: (() => unknown)[] = [];

  static async use<T>(work: (workspace: Workspace) => Promise<T>): Promise<T> {
    const workspace = new Workspace();
    open.add(workspace);
    try {
      return await work(workspace);
    } finally {
      await workspace.dispose();
    }
  }

  /** Cleanups run last first. */
  defer(cleanup: () => unknown): void {
    this.cleanups.push(cleanup);
  }

  file(name: string, content: string): string {
    writeFileSync(join(this.dir, name), content);
    return join(this.dir, name);
  }

  /** Runs a command that must succeed, and gives its stdout. */
  async run([program, ...args]: string[]): Promise<string> {
    const options = { cwd: this.dir, env: this.env, timeout: COMMAND_TIMEOUT_MS };
    return (await promisify(execFile)(program, args, options)).stdout;
  }

  async dispose(): Promise<void> {
    for (let cleanup; (cleanup = this.cleanups.pop());) {
      await Promise.resolve()
        .then(cleanup)
        .catch((error) => console.error(`a cleanup failed: ${error.message}`));
    }
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
    open.delete(this);
  }
}

export async function disposeWorkspaces(): Promise<void> {
  await Promise.all([...open].map((workspace) => workspace.dispose()));
}

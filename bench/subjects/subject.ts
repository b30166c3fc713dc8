import { spawnSync } from 'node:child_process';
import type { Workspace } from '../workspace';

/** A multiplexer under test. */
export interface Subject {
  name: string;
  /** A command that prints its version, and fails if it is not installed. */
  version: string[];
  /**
   * Starts a session with no client: a tiled pane for each command, the first focused, and 10,000
   * rows of history. Gives the command that attaches to it.
   */
  start(workspace: Workspace, commands: string[][]): Promise<string[]>;
  /** For a server that is not itself the parent of its panes. */
  serverPid?(workspace: Workspace): Promise<number>;
}

/** Also prints its version, or that it is missing. */
export function isInstalled({ name, version: [program, ...args] }: Subject): boolean {
  const { status, stdout } = spawnSync(program, args, { encoding: 'utf8' });
  console.log(`- ${name}: ${status === 0 ? stdout.trim() : 'missing, not found on PATH'}`);
  return status === 0;
}

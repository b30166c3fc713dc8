// node-pty's binding, without its classes: they can neither open a terminal apart from a process, nor
// take over one that an earlier broker opened.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Size } from '../../protocol/agent';
import { AgentsError, messageOf } from '../../protocol/errors';
import { privateDescriptors } from '../../system/child';

interface Binding {
  open(cols: number, rows: number): { master: number; slave: number; pty: string };
  fork(
    ...program: [file: string, args: string[], env: string[], cwd: string, ...rest: ForkOptions]
  ): { fd: number; pid: number };
  /** The name of the foreground group's leader. Only Linux takes the device. */
  process(master: number, tty?: string): string | undefined;
  resize(master: number, cols: number, rows: number, width: 0, height: 0): void;
}

type ForkOptions = [
  cols: number,
  rows: number,
  uid: -1,
  gid: -1,
  utf8: boolean,
  helper: string,
  onExit: () => void,
];

const load = createRequire(import.meta.url);

/** A broker that runs from its own copy of the build has them beside it. */
function findBinaries(): string {
  const here = dirname(fileURLToPath(import.meta.url));
  if (existsSync(join(here, 'pty.node'))) return here;
  const utilities = load.resolve('node-pty/lib/utils.js');
  const loader = load(utilities) as { loadNativeModule(name: string): { dir: string } };
  return join(dirname(utilities), loader.loadNativeModule('pty').dir);
}

/** The folder of `pty.node` and, on macOS, of `spawn-helper`, which every start runs by its path. */
export const binaries = { folder: findBinaries() };

export const native = load(join(binaries.folder, 'pty.node')) as Binding;

export function openTerminal({ cols, rows }: Size): { master: number; slave: number; tty: string } {
  try {
    const { master, slave, pty } = native.open(cols, rows);
    privateDescriptors.add(master).add(slave);
    return { master, slave, tty: pty };
  } catch (error) {
    throw new AgentsError('limit', `the system has no terminal left: ${messageOf(error)}`);
  }
}

export function foregroundName(master: number, tty: string): string | undefined {
  return process.platform === 'darwin' ? native.process(master) : native.process(master, tty);
}

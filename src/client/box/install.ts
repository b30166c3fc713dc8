import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import type { Box } from '../../protocol/host';
import { withDeadline } from '../../system/wait';
import { BROKER_ENTRY } from '../start-broker';
import { askingIfNeeded } from './failure';
import { RUN_NODE } from './remote-command';
import { RemoteProcess } from './remote-process';
import type { PackedFile } from './unpack-main';

/** A megabyte or two, on the slowest link worth using. */
const INSTALL_TIMEOUT_MS = 300_000;

const ROOT = fileURLToPath(new URL('..', BROKER_ENTRY));
const OURS = /^(package\.json|bin\/agents\.js|dist\/.*)$/;
/** The binaries for Windows are 24 MB, and of no use on a box. */
const NODE_PTY = /^(package\.json|LICENSE|lib\/.*\.js|prebuilds\/(linux|darwin)-.*)$/;

/** Copies this build to the box. All that it needs there is Node, which unpacks it too. */
export async function install(host: Box, mayAsk: boolean): Promise<void> {
  const archive = gzipSync(JSON.stringify(packBuild())).toString('base64');
  const unpack = readFileSync(new URL('unpack.cjs', BROKER_ENTRY), 'utf8');
  await runOnBox(host, RUN_NODE, mayAsk, `globalThis.ARCHIVE = "${archive}";\n${unpack}`);
}

/** Runs one command there, and throws what it said if it fails. */
export async function runOnBox(
  host: Box,
  command: string,
  mayAsk: boolean,
  input = '',
): Promise<void> {
  await askingIfNeeded(mayAsk, async (prompts) => {
    const remote = new RemoteProcess(host, command, { prompts });
    remote.socket.resume().end(input);
    const ended = withDeadline(remote.ended, INSTALL_TIMEOUT_MS, () => remote.stalled());
    const { code, failure } = await ended.finally(() => remote.end());
    if (code !== 0) throw failure;
  });
}

function packBuild(): PackedFile[] {
  const nodePty = dirname(createRequire(BROKER_ENTRY).resolve('node-pty/package.json'));
  return [
    ...pack(ROOT, ['bin', 'dist'], OURS, '.'),
    ...pack(nodePty, ['lib', 'prebuilds'], NODE_PTY, 'node_modules/node-pty'),
  ];
}

function pack(root: string, folders: string[], wanted: RegExp, prefix: string): PackedFile[] {
  const within = (folder: string) =>
    readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' }).map((path) =>
      join(folder, path),
    );
  return [...readdirSync(root), ...folders.flatMap(within)]
    .filter((path) => wanted.test(path) && statSync(join(root, path)).isFile())
    .map((path) => ({
      path: join(prefix, path),
      mode: statSync(join(root, path)).mode & 0o755,
      base64: readFileSync(join(root, path), 'base64'),
    }));
}

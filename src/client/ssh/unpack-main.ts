// Runs on the box, read by `node -` from the link, with the archive put in front of it.
import { execFileSync } from 'node:child_process';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { messageOf } from '../../protocol/errors';
import { INSTALL_FOLDER } from './remote-command';

export interface PackedFile {
  path: string;
  mode: number;
  base64: string;
}

/** The files as JSON, gzipped, in base64. */
declare const ARCHIVE: string;

function checkNode(): void {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major > 20 || (major === 20 && minor >= 20)) return;
  throw new Error(`its Node is ${process.version}, and 20.20 or later is needed`);
}

function unpack(folder: string): void {
  const files = JSON.parse(gunzipSync(Buffer.from(ARCHIVE, 'base64')).toString()) as PackedFile[];
  for (const { path, mode, base64 } of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), base64, { encoding: 'base64', mode });
  }
  try {
    execFileSync(process.execPath, ['-e', 'require("node-pty")'], { cwd: folder, stdio: 'ignore' });
  } catch {
    throw new Error(`node-pty has no binary that runs on this ${process.platform}-${process.arch}`);
  }
}

/** An earlier build is replaced only by one that is whole and loads. */
function install(folder: string): void {
  mkdirSync(dirname(folder), { recursive: true });
  const scratch = mkdtempSync(`${folder}-`);
  try {
    unpack(join(scratch, 'new'));
    if (existsSync(folder)) renameSync(folder, join(scratch, 'old'));
    renameSync(join(scratch, 'new'), folder);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** For the person who logs in to the box, and for the agents there. */
function linkCommand(folder: string): void {
  const link = join(homedir(), '.local/bin/agents');
  if (lstatSync(link, { throwIfNoEntry: false })) return;
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(join(folder, 'bin/agents.js'), link);
}

try {
  const folder = join(homedir(), INSTALL_FOLDER);
  checkNode();
  install(folder);
  linkCommand(folder);
} catch (error) {
  process.stderr.write(`agents: cannot install: ${messageOf(error)}\n`);
  process.exitCode = 1;
}

// Runs on the box, read by `node -` from the link, with the archive put in front of it.
import { spawnSync } from 'node:child_process';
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
import { INSTALL_FOLDER, ON_MUSL } from './remote-command';

export interface PackedFile {
  path: string;
  mode: number;
  base64: string;
}

/** The files as JSON, gzipped, in base64. */
declare const ARCHIVE: string;

const TRIAL_TIMEOUT_MS = 30_000;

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
}

/** A binary for another system may load well, and crash only when it starts a program. */
function canOpenTerminal(folder: string): boolean {
  const trial = 'require("node-pty").spawn("/bin/sh", ["-c", ":"]).onExit(() => process.exit())';
  return (
    spawnSync(process.execPath, ['-e', trial], { cwd: folder, timeout: TRIAL_TIMEOUT_MS })
      .status === 0
  );
}

/** In place of a binary that cannot be used, Node finds one that was compiled in a folder above. */
function checkTerminals(folder: string): void {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  const onMusl = process.platform === 'linux' && !header.glibcVersionRuntime;
  if (!onMusl && canOpenTerminal(folder)) return;
  rmSync(join(folder, 'node_modules/node-pty'), { recursive: true });
  if (canOpenTerminal(folder)) return;
  if (onMusl) process.stderr.write(`${ON_MUSL}\n`);
  throw new Error(`node-pty cannot open a terminal on this ${process.platform}-${process.arch}`);
}

/** An earlier build is replaced only by one that is whole and works. */
function install(folder: string): void {
  mkdirSync(dirname(folder), { recursive: true });
  const scratch = mkdtempSync(`${folder}-`);
  try {
    unpack(join(scratch, 'new'));
    checkTerminals(join(scratch, 'new'));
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

// Checks of the other programs that we run.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { findProgram } from '../../config/find-program';
import { BUILT_IN_KINDS, kindsInForce } from '../../kinds';
import type { Kind, UserKinds } from '../../kinds/kind';
import { messageOf } from '../../protocol/errors';
import { failure, ok, warning, type Finding } from './finding';

/** Some agents load all their code before they print a version. */
const VERSION_TIMEOUT_MS = 20_000;
/** The first with `merge-tree --write-tree`. */
const GIT_NEEDED = '2.38';

export function isAtLeast(version: string, needed: string): boolean {
  return version.localeCompare(needed, 'en', { numeric: true }) >= 0;
}

async function versionOf(file: string, flag = '--version'): Promise<string> {
  const options = { timeout: VERSION_TIMEOUT_MS, killSignal: 'SIGKILL' } as const;
  const running = promisify(execFile)(file, [flag], options);
  running.child.stdin?.end();
  const { stdout, stderr } = await running;
  return /\d+(\.\d+)+/.exec(stdout + stderr)?.[0] ?? 'an unknown version';
}

/** `missing` says what to do if the program is not installed. */
async function checkProgram(name: string, missing: string, flag?: string): Promise<Finding> {
  const file = findProgram(name, process.env.PATH);
  if (!file) return warning(name, 'not on the PATH', missing);
  try {
    return ok(name, `${await versionOf(file, flag)} at ${file}`);
  } catch (error) {
    if (error instanceof Error && 'killed' in error && error.killed) {
      const detail = `${file} gave no version in ${VERSION_TIMEOUT_MS / 1000} s`;
      return warning(name, detail, 'The machine may be busy. Try again.');
    }
    return failure(name, messageOf(error).trim(), `See that ${file} runs, or install it again.`);
  }
}

export async function checkGit(): Promise<Finding> {
  const found = await checkProgram('git', 'Install it for worktrees and diffs.');
  if (found.result !== 'ok' || isAtLeast(found.detail, GIT_NEEDED)) return found;
  return warning('git', found.detail, `"agents merge" needs ${GIT_NEEDED} or later.`);
}

export function checkSsh(): Promise<Finding> {
  return checkProgram('ssh', 'Install OpenSSH for agents on other machines.', '-V');
}

/** A program of the user's own is only looked for, since it may not know `--version`. */
async function checkAgent(kind: Kind, command: string): Promise<Finding> {
  const missing = 'Install it if you want to use it.';
  const file = findProgram(command, process.env.PATH);
  const found = BUILT_IN_KINDS.some((it) => it.command === command)
    ? await checkProgram(command, missing)
    : file
      ? ok(command, file)
      : warning(command, `${command} is not on the PATH`, missing);
  const abilities = ['messages', kind.hooks && 'answers', kind.resume && 'resume'].filter(Boolean);
  const tested = kind.tested ? `; tested with ${kind.tested}` : '';
  return { ...found, check: kind.name, offers: `${abilities.join(', ')}${tested}` };
}

export function checkAgents(userKinds: UserKinds): Promise<Finding[]> {
  return Promise.all(
    kindsInForce(userKinds).flatMap((kind) => (kind.command ? checkAgent(kind, kind.command) : [])),
  );
}

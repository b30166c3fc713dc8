import { once } from 'node:events';
import { AgentsError, codeOf } from '../protocol/errors';
import { KIB, MAX_DIFF_BYTES, WORKTREE_TIMEOUT_MS } from '../protocol/limits';
import { checkFolder } from '../config/folders';
import { spawnChild } from '../system/child';
import { endProcessGroups } from '../system/process-group';

/** A broker started from a git hook has these, and they would point every command at that repository. */
const REPOSITORY_VARIABLE =
  /^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|PREFIX|.*_PATHSPECS)$/;
const MAX_ERROR_LENGTH = 4 * KIB;

export interface GitOptions {
  env?: Record<string, string>;
  signal?: AbortSignal;
}

export interface GitResult {
  code: number | null;
  stdout: string;
  stderr: string;
  /** It was ended for saying too much, and `stdout` is only the start. */
  cut: boolean;
}

/** Runs git, whatever its exit code. It has no terminal, so it can never stop to ask. */
export async function tryGit(
  cwd: string,
  args: string[],
  { env, signal }: GitOptions = {},
): Promise<GitResult> {
  signal?.throwIfAborted();
  checkFolder(cwd);
  const inherited = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLE.test(name));
  const child = spawnChild('git', args, {
    cwd,
    detached: true,
    // Without optional locks, `git status` leaves the index alone.
    env: { ...Object.fromEntries(inherited), GIT_OPTIONAL_LOCKS: '0', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const chunks: Buffer[] = [];
  let [bytes, stderr, late] = [0, '', false];
  const stop = () => {
    child.stdout?.destroy();
    child.stderr?.destroy();
    void endProcessGroups([child.pid ?? 0]);
  };
  child.stdout?.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    if ((bytes += chunk.length) > MAX_DIFF_BYTES) stop();
  });
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-MAX_ERROR_LENGTH);
  });
  // A hook may leave a process behind that holds stderr, which is where git sends all its output.
  child.once('exit', () => setImmediate(() => child.stderr?.destroy()));
  const timer = setTimeout(() => ((late = true), stop()), WORKTREE_TIMEOUT_MS);
  signal?.addEventListener('abort', stop);
  try {
    const [code] = (await once(child, 'close')) as [number | null];
    signal?.throwIfAborted();
    if (late) throw new AgentsError('timeout', `git did not finish in ${cwd}`);
    return { code, stdout: Buffer.concat(chunks).toString(), stderr, cut: bytes > MAX_DIFF_BYTES };
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    throw new AgentsError('failed', "git was not found on the broker's PATH", 'Install git.');
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', stop);
  }
}

export function gitFailure({ stderr, cut }: GitResult): AgentsError {
  const said = stderr.replace(/^hint:.*|^(fatal|error): /gm, '').replace(/\s+/g, ' ');
  return new AgentsError('failed', `git: ${cut ? 'too much output' : said.trim() || 'it failed'}`);
}

/** Runs a command that must succeed, and gives its output without the last line feed. */
export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  const result = await tryGit(cwd, args, options);
  if (result.code !== 0 || result.cut) throw gitFailure(result);
  return result.stdout.replace(/\n$/, '');
}

/** The output of a question to which git may have no answer. */
export async function askGit(cwd: string, args: string[]): Promise<string | undefined> {
  const { code, stdout } = await tryGit(cwd, args);
  return code === 0 ? stdout.replace(/\n$/, '') : undefined;
}

/** The fields of output that was asked for with `-z`. */
export function fieldsOf(output: string): string[] {
  return output.split('\0').filter(Boolean);
}

import { once } from 'node:events';
import { findProgram } from '../config/find-program';
import { checkFolder } from '../config/folders';
import { AgentsError } from '../protocol/errors';
import { KIB, MIB, WORKTREE_TIMEOUT_MS } from '../protocol/limits';
import type { Environment } from '../protocol/routes/agents';
import { spawnChild } from '../system/child';
import { inheriting } from '../system/inherit';
import { endProcessGroups } from '../system/process-group';
import { disarm, LIST_CONFIG } from './guard';

/** A caller inside a git hook has these, and they would point every command at that repository. */
const REPOSITORY_VARIABLE =
  /^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|PREFIX|CONFIG|DIFF_OPTS|.*_PATHSPECS)$/;
const MAX_ERROR_LENGTH = 4 * KIB;
/** The listing of an index with a million files. */
const MAX_OUTPUT_BYTES = 128 * MIB;

export interface GitContext {
  /** Of whoever asked, so that hooks and filters find their tools. */
  env: Environment;
  /** Nothing that the repository's own files name may run. */
  guarded?: boolean;
  signal?: AbortSignal;
  /** A private folder for temporary files. */
  scratch: string;
}

export interface GitOptions {
  input?: Buffer | string;
  maxBytes?: number;
}

export interface GitResult {
  code: number | null;
  stdout: Buffer;
  stderr: string;
  /** It was ended for saying too much, and `stdout` is only the start. */
  cut: boolean;
}

/** Runs git in one folder. It has no terminal, so it can never stop to ask. */
export class Git {
  constructor(
    readonly folder: string,
    readonly context: GitContext,
    private readonly variables: Environment = {},
    private readonly settings: string[] = [],
  ) {}

  in(folder: string): Git {
    return new Git(folder, this.context, this.variables, this.settings);
  }

  /** With more variables, and more settings in the form `KEY=VALUE`. */
  with(variables: Environment, ...settings: string[]): Git {
    const all = { ...this.variables, ...variables };
    return new Git(this.folder, this.context, all, [...this.settings, ...settings]);
  }

  until(signal: AbortSignal | undefined): Git {
    return new Git(this.folder, { ...this.context, signal }, this.variables, this.settings);
  }

  /** Runs a command that must succeed, and gives its output without the last line feed. */
  async run(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, '');
  }

  async bytes(args: string[], options?: GitOptions): Promise<Buffer> {
    const result = await this.attempt(args, options);
    if (result.code !== 0 || result.cut) throw gitFailure(result);
    return result.stdout;
  }

  /** The fields of output that was asked for with `-z`, in the form of file names (`names.ts`). */
  async fields(args: string[]): Promise<string[]> {
    return (await this.bytes(args)).toString('latin1').split('\0').filter(Boolean);
  }

  /** The output of a question to which git may have no answer. */
  async ask(args: string[]): Promise<string | undefined> {
    const { code, stdout } = await this.attempt(args);
    return code === 0 ? stdout.toString().replace(/\n$/, '') : undefined;
  }

  /** Runs git, whatever its exit code. */
  async attempt(args: string[], options: GitOptions = {}): Promise<GitResult> {
    return this.collect([...(await this.command()), ...args], options);
  }

  /** The words that come before a subcommand. */
  async command(): Promise<string[]> {
    const config = this.context.guarded && (await this.collect(['git', ...LIST_CONFIG], {}));
    if (config && (config.code !== 0 || config.cut)) throw gitFailure(config);
    const settings = [...(config ? disarm(config.stdout.toString()) : []), ...this.settings];
    return ['git', ...settings.flatMap((setting) => ['-c', setting])];
  }

  /** Starts a process with git's folder and environment, in a process group of its own. */
  async start(words: string[]) {
    this.context.signal?.throwIfAborted();
    checkFolder(this.folder);
    const { command, env } = inheriting({ command: words, env: this.environment() });
    if (!findProgram('git', env.PATH, this.folder))
      throw new AgentsError('failed', 'git was not found on PATH', 'Install git.');
    const [program = '', ...args] = command;
    const child = spawnChild(program, args, {
      cwd: this.folder,
      detached: true,
      env,
      stdio: ['pipe', 'pipe', 'pipe'],
    });
    await once(child, 'spawn');
    // It may end without reading its input.
    child.stdin.on('error', () => {});
    return child;
  }

  private environment(): Environment {
    const { env, guarded } = this.context;
    return {
      ...Object.fromEntries(Object.entries(env).filter(([key]) => !REPOSITORY_VARIABLE.test(key))),
      // Without optional locks, `git status` leaves the index alone.
      GIT_OPTIONAL_LOCKS: '0',
      // A partial clone fetches by itself, through whatever program its remote names.
      ...(guarded && { GIT_ALLOW_PROTOCOL: '' }),
      ...this.variables,
    };
  }

  private async collect(
    words: string[],
    { input, maxBytes = MAX_OUTPUT_BYTES }: GitOptions,
  ): Promise<GitResult> {
    const { signal } = this.context;
    const child = await this.start(words);
    child.stdin.end(input);
    const chunks: Buffer[] = [];
    let [bytes, stderr, late] = [0, '', false];
    const stop = () => {
      child.stdout.destroy();
      child.stderr.destroy();
      void endProcessGroups([child.pid ?? 0]);
    };
    child.stdout.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      if ((bytes += chunk.length) > maxBytes) stop();
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-MAX_ERROR_LENGTH);
    });
    // A hook may leave a process behind that holds stderr, which is where git sends all its output.
    child.once('exit', () => setImmediate(() => child.stderr.destroy()));
    const timer = setTimeout(() => ((late = true), stop()), WORKTREE_TIMEOUT_MS);
    signal?.addEventListener('abort', stop);
    try {
      const [code] = (await once(child, 'close')) as [number | null];
      signal?.throwIfAborted();
      if (late) throw new AgentsError('timeout', `git did not finish in ${this.folder}`);
      return { code, stdout: Buffer.concat(chunks), stderr, cut: bytes > maxBytes };
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', stop);
    }
  }
}

export function gitFailure({ code, stdout, stderr, cut }: GitResult): AgentsError {
  if (cut) return new AgentsError('too_large', 'git: too much output');
  const said = (stderr.trim() || stdout.subarray(-MAX_ERROR_LENGTH).toString())
    .replace(/^hint:.*|^(fatal|error): /gm, '')
    .replace(/\s+/g, ' ')
    .trim();
  const silent = `it or one of its hooks ended with exit code ${code}, and said nothing`;
  return new AgentsError('failed', `git: ${said || silent}`);
}

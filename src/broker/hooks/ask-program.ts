// Asks an agent's own program what it is, before it is given flags that it might refuse.
import { mkdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { findProgram } from '../../config/find-program';
import type { Query } from '../../kinds/hooks';
import { programName } from '../../kinds/invocation';
import { MIB } from '../../protocol/limits';
import { spawnChild } from '../../system/child';
import { signalGroup } from '../../system/process-group';
import type { Launch } from '../pty/pty-source';

const TIMEOUT_MS = 10_000;
const MAX_OUTPUT_CHARACTERS = MIB;
const MAX_REMEMBERED = 32;

const answers = new Map<string, Promise<Answer>>();

interface Answer {
  output: string;
  isLate?: boolean;
}

/** Nothing for a wrapper, such as a version manager's, which may run another version tomorrow. */
function identityOf({ command, env, cwd }: Launch): string | undefined {
  const [name = '', ...rest] = command;
  const found = rest.length === 0 && findProgram(name, env.PATH, cwd);
  if (!found) return undefined;
  const file = realpathSync(found);
  const { ino, size, ctimeMs } = statSync(file);
  const isItself = size > MIB || file.includes('/node_modules/');
  return isItself && programName(file) === programName(name) ? `${ino} ${ctimeMs}` : undefined;
}

function run(program: Launch, query: Query, scratch: string): Promise<Answer> {
  const [name = '', ...args] = [...program.command, ...query.args];
  // It is not the agent, and must not report as it.
  const env = Object.fromEntries(
    Object.entries(program.env).filter(([it]) => !it.startsWith('AGENTS_')),
  );
  if (query.scratchVariable) {
    mkdirSync(scratch, { recursive: true, mode: 0o700 });
    env[query.scratchVariable] = scratch;
  }
  const child = spawnChild(name, args, {
    cwd: program.cwd,
    env,
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  return new Promise((resolve) => {
    let output = '';
    const finish = (isLate?: boolean) => {
      clearTimeout(timer);
      if (child.pid && child.exitCode === null && !child.signalCode)
        signalGroup(child.pid, 'SIGKILL');
      resolve({ output, isLate });
    };
    const timer = setTimeout(() => finish(true), TIMEOUT_MS);
    child.on('error', () => finish(true)).on('close', () => finish());
    child.on('spawn', () => {
      child.stdout.setEncoding('utf8').on('data', (text: string) => {
        output += text;
        if (query.until.test(output) || output.length > MAX_OUTPUT_CHARACTERS) finish();
      });
      child.stdin.on('error', () => {});
      // A server ends with its input, perhaps before it has answered.
      if (query.input) child.stdin.write(query.input);
      else child.stdin.end();
    });
  });
}

/** `program` has no arguments of the agent's. `scratch` is a folder that may be made, and is removed. */
export async function askAgentProgram(
  program: Launch,
  query: Query,
  scratch: string,
): Promise<string> {
  const identity = identityOf(program);
  const key = JSON.stringify([identity, query.args, query.input]);
  const asked = answers.get(key) ?? run(program, query, scratch);
  if (answers.size >= MAX_REMEMBERED) answers.clear();
  if (identity) answers.set(key, asked);
  const { output, isLate } = await asked;
  if (isLate) answers.delete(key);
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  return output;
}

import { homedir } from 'node:os';
import { delimiter } from 'node:path';
import { findNode } from '../../config/find-program';
import { MIB } from '../../protocol/limits';
import { Environment } from '../../protocol/routes/agents';
import { shellQuote } from '../../protocol/shell-quote';
import { spawnChild } from '../../system/child';
import { inLoginShell, LOGIN_VARIABLES, RAN } from '../../system/login-shell';
import { signalGroup } from '../../system/process-group';
import { parseFrame } from '../../system/websocket';
import { log } from '../log';

/** Start-up files that take longer are waiting for something that will not come. */
const SHELL_TIMEOUT_MS = 10_000;
/** Twice what the kernel allows an environment. */
const MAX_OUTPUT_BYTES = 4 * MIB;

/** JSON holds no NUL, so a pair of them sets it apart from what the start-up files print. */
const PRINT = `const z = String.fromCharCode(0); process.stdout.write(z + JSON.stringify(process.env) + z); process.exitCode = ${RAN}`;
const PRINTED = /\0(\{[^\0]*\})\0/;

/**
 * What `session`, the environment of a command run over SSH, becomes in a login shell. Such a
 * command skips the start-up files, where PATH and API keys are set. If the shell fails, it is unchanged.
 */
export async function loginEnvironment(session: Environment): Promise<Environment> {
  const login = await askShell(session);
  if (!login) {
    log('the login shell did not give its environment');
    return session;
  }
  // Debian's /etc/profile replaces PATH, and would lose what the host's own command put there.
  const folders = [login.PATH, session.PATH].flatMap((path) => path?.split(delimiter) ?? []);
  const own = Object.entries(login).filter(([name]) => !name.startsWith(LOGIN_VARIABLES));
  return { ...Object.fromEntries(own), PATH: [...new Set(folders)].join(delimiter) };
}

function askShell(env: Environment): Promise<Environment | undefined> {
  const command = [findNode(), '-e', PRINT].map(shellQuote).join(' ');
  const child = spawnChild('/bin/sh', ['-c', inLoginShell(command)], {
    cwd: homedir(),
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  let timer: NodeJS.Timeout;
  return new Promise<Environment | undefined>((resolve) => {
    const giveUp = () => {
      if (child.pid && child.exitCode === null) signalGroup(child.pid, 'SIGKILL');
      resolve(undefined);
    };
    timer = setTimeout(giveUp, SHELL_TIMEOUT_MS);
    let output = '';
    // Not at the end of the output: a daemon that a start-up file has started may hold it open.
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      const json = text.includes('\0') && PRINTED.exec(output)?.[1];
      if (json) resolve(parseFrame(Environment, Buffer.from(json)));
      else if (output.length > MAX_OUTPUT_BYTES) giveUp();
    });
    child.on('error', giveUp).on('close', giveUp);
  }).finally(() => {
    clearTimeout(timer);
    child.stdout.destroy();
  });
}

// Checks of this machine, which need no broker.
import { createRequire } from 'node:module';
import { engines } from '../../../package.json';
import { loadConfig } from '../../config/config';
import type { Home } from '../../config/home';
import { readText } from '../../config/toml-file';
import { messageOf } from '../../protocol/errors';
import { askProgram } from '../../system/child';
import { ACTION_NAMES } from '../../tui/actions';
import { colourDepth } from '../../tui/tty/modes';
import { type Finding, failure, ok, warning } from './finding';
import { isAtLeast } from './programs';

const PTY_TIMEOUT_MS = 10_000;
const SMALLEST = { columns: 40, rows: 12 };

export function checkNode(): Finding {
  const needed = engines.node.replace('>=', '');
  const found = `${process.versions.node} at ${process.execPath}`;
  return isAtLeast(process.versions.node, needed)
    ? ok('node', found)
    : failure('node', `${found} is too old`, `Install Node ${needed} or later.`);
}

const PTY_TRIAL = `require(process.argv[1]).spawn('/bin/sh', ['-c', 'test -t 0'], {})
  .onExit(({ exitCode }) => process.exit(exitCode))`;

/** In a process of its own, since on musl the ready-made binary loads and then crashes. */
export async function checkPty(): Promise<Finding> {
  try {
    const nodePty = createRequire(import.meta.url).resolve('node-pty');
    await askProgram(process.execPath, ['-e', PTY_TRIAL, nodePty], { timeout: PTY_TIMEOUT_MS });
    return ok('pty', 'node-pty runs a program on a terminal');
  } catch (error) {
    const fix =
      'Install this package again. Without glibc, as on Alpine, compile node-pty: install a C++ ' +
      'compiler and Python, and set npm_config_build_from_source=true for the install.';
    return failure('pty', `node-pty cannot run a program: ${messageOf(error)}`, fix);
  }
}

export function checkTerminal(): Finding {
  const { stdin, stdout, env } = process;
  const warn = (detail: string, fix: string) => warning('terminal', detail, fix);
  if (!stdin.isTTY || !stdout.isTTY)
    return warn('none', 'Only the TUI needs one. To check yours, run this in it, with no pipe.');
  if (!env.TERM || env.TERM === 'dumb')
    return warn(`TERM is ${env.TERM || 'not set'}`, 'Set it: export TERM=xterm-256color');
  const found = `${env.TERM}, ${stdout.columns}x${stdout.rows}, colours: ${colourDepth(env)}`;
  if (stdout.columns < SMALLEST.columns || stdout.rows < SMALLEST.rows)
    return warn(found, `Make it at least ${SMALLEST.columns}x${SMALLEST.rows}.`);
  if (!/utf-?8/i.test(env.LC_ALL || env.LC_CTYPE || env.LANG || ''))
    return warn(`${found}, no UTF-8 locale`, 'Borders will be ASCII. Set one: export LANG=C.UTF-8');
  return ok('terminal', found);
}

export function checkConfig({ configFile }: Home): Finding {
  try {
    if (readText(configFile) === undefined)
      return ok('config', `the defaults, since there is no ${configFile}`);
    loadConfig(configFile, ACTION_NAMES);
    return ok('config', configFile);
  } catch (error) {
    return failure('config', error, 'Correct it. Until then the last good config stays in force.');
  }
}

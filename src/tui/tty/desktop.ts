// Reaching the person's desktop through their terminal, which also works over SSH.
import { execFile } from 'node:child_process';
import type { Config } from '../../config/config';
import { printableLine } from '../../protocol/text';
import type { Tty } from './tty';

/** GNU screen drops a longer string. */
const SCREEN_CHUNK = /.{1,200}/gs;
const TMUX_DEADLINE_MS = 5000;

/** Wraps an OSC, given without its ends, so that tmux or screen hands it to the real terminal. */
function throughMultiplexer(osc: string, env: NodeJS.ProcessEnv): string {
  if (env.TMUX) return `\x1bPtmux;\x1b\x1b]${osc}\x07\x1b\\`;
  if (env.STY) return `\x1b]${osc}\x07`.replace(SCREEN_CHUNK, '\x1bP$&\x1b\\');
  return `\x1b]${osc}\x1b\\`;
}

export function setClipboard(tty: Tty, text: string, env = process.env): void {
  const osc = `52;c;${Buffer.from(text).toString('base64')}`;
  if (!env.TMUX) return tty.write(throughMultiplexer(osc, env));
  // By default tmux ignores a program's OSC 52, wrapped or not, but sends one itself when asked.
  const tmux = execFile(
    'tmux',
    ['load-buffer', '-w', '-'],
    { timeout: TMUX_DEADLINE_MS },
    (error) => {
      if (error) tty.write(throughMultiplexer(osc, {}) + throughMultiplexer(osc, env));
    },
  );
  tmux.stdin?.on('error', () => {}).end(text);
}

/** A bell is the one signal that every terminal and multiplexer passes on. */
function bestSignal(env: NodeJS.ProcessEnv): Config['notifications'] {
  if (env.TMUX || env.STY) return 'bell';
  const terminal = `${env.TERM} ${env.TERM_PROGRAM} ${env.LC_TERMINAL}`;
  if (/iterm|wezterm|ghostty|kitty/i.test(terminal)) return 'osc9';
  return /foot|rxvt/.test(terminal) ? 'osc777' : 'bell';
}

export function notification(
  setting: Config['notifications'],
  text: string,
  env = process.env,
): string {
  const signal = setting === 'auto' ? bestSignal(env) : setting;
  // A name may be a number, and OSC 9 followed by one is another command.
  if (signal === 'osc9') return throughMultiplexer(`9;agents: ${printableLine(text)}`, env);
  if (signal === 'osc777')
    return throughMultiplexer(`777;notify;agents;${printableLine(text)}`, env);
  return signal === 'bell' ? '\x07' : '';
}

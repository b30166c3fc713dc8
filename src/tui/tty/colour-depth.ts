import type { ColourDepth } from '../../terminal/palette';

const SIXTEEN =
  /^(xterm|screen|tmux|rxvt|linux|ansi|putty|cygwin)([.-](xterm|color|16color|unicode))?$/;

/** What the environment says that the terminal can show. Other colours become the nearest. */
export function colourDepth({ TERM = '', COLORTERM = '', STY }: NodeJS.ProcessEnv): ColourDepth {
  if (/^(vt\d+|dumb)$/.test(TERM)) return 'none';
  // GNU screen hands on the COLORTERM of the terminal around it, but not its colours.
  if (/^(truecolor|24bit)$/.test(COLORTERM) && !STY) return 'truecolor';
  if (SIXTEEN.test(TERM)) return '16';
  // tmux reduces colours itself, and a terminal with a name of its own is a recent one.
  return /^(?!tmux).*-256color/.test(TERM) ? '256' : 'truecolor';
}

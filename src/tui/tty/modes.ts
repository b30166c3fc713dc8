// The modes that the TUI sets in the person's terminal, and how each is undone.
import { RESTORE_DISPLAY } from '../../terminal/diff';
import { Kitty } from '../../terminal/input/encode-key';
import { type ColourDepth, spellColour } from '../../terminal/palette';

export interface InputModes {
  mouse: 'none' | 'drag' | 'any';
  /** What the focused program wants beyond the flags that the TUI always asks for. */
  kittyFlags: number;
  /** 0xRRGGBB, if the focused program has chosen one. */
  cursorColour?: number;
}

/** With these Shift+Enter differs from Enter, and Ctrl+] is found on any keyboard layout. */
const KITTY_FLAGS = Kitty.disambiguate | Kitty.alternates;

const MOUSE_OFF = '\x1b[?1003l\x1b[?1002l\x1b[?1006l';
const MOUSE = { none: '', drag: '\x1b[?1002h\x1b[?1006h', any: '\x1b[?1003h\x1b[?1006h' };

export const FIRST_MODES: InputModes = { mouse: 'none', kittyFlags: 0 };

/** An old terminal takes the modifyOtherKeys sequence for an SGR, so a reset follows it. */
export const ENTER = `\x1b[?1049h\x1b[?2004h\x1b[?1004h\x1b[>${KITTY_FLAGS}u\x1b[>4;2m\x1b[0m`;

export const QUERIES = '\x1b]10;?\x1b\\\x1b]11;?\x1b\\\x1b[?u\x1b[16t';

export const LEAVE =
  `\x1b[?2026l${MOUSE_OFF}\x1b[?1004l\x1b[?2004l\x1b[<u\x1b[>4;0m` +
  `${RESTORE_DISPLAY}\x1b[?1049l`;

export function changeModes(from: InputModes, to: InputModes): string {
  const mouse = from.mouse === to.mouse ? '' : MOUSE_OFF + MOUSE[to.mouse];
  // Once every key is an escape sequence, only the reported text says what a key types.
  const text = to.kittyFlags & Kitty.allKeys ? Kitty.text : 0;
  const flags = KITTY_FLAGS | to.kittyFlags | text;
  const colour = to.cursorColour === undefined ? '112' : `12;${spellColour(to.cursorColour)}`;
  const cursor = from.cursorColour === to.cursorColour ? '' : `\x1b]${colour}\x07`;
  return mouse + cursor + (from.kittyFlags === to.kittyFlags ? '' : `\x1b[=${flags}u`);
}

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

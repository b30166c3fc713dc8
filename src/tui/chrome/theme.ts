import type { Config } from '../../config/config';
import { isLight, parseColour } from '../../terminal/palette';

/** What a piece of text means. The theme decides how that looks. */
export type Tone = 'plain' | 'quiet' | 'accent' | 'good' | 'warning' | 'bad' | 'keyword';

/** What a piece of text stands on. */
export type Ground = 'chosen' | 'added' | 'removed';

/** A border is its four corners, then its horizontal and its vertical line. */
const UNICODE = {
  ...{ border: '╭╮╰╯─│', focusBorder: '┏┓┗┛━┃', ellipsis: '…', dot: '·', pointer: '›' },
  ...{ starting: '◌', working: '●', blocked: '▲', done: '✓', idle: '○' },
  ...{ exited: '■', gone: '□', bell: '♪', unreachable: '×', failed: '✗', running: '▸' },
  ...{ rule: '─', divider: '│', bar: '▌', up: '↑', down: '↓' },
};

const ASCII: typeof UNICODE = {
  ...{ border: '++++-|', focusBorder: '####=#', ellipsis: '~', dot: '-', pointer: '>' },
  ...{ starting: '.', working: '*', blocked: '!', done: '+', idle: 'o' },
  ...{ exited: '#', gone: '#', bell: '!', unreachable: 'x', failed: 'X', running: '>' },
  ...{ rule: '-', divider: '|', bar: '|', up: '^', down: 'v' },
};

/** Dark takes the terminal's own palette. On white its yellow and cyan are too pale to read. */
const COLOURS = {
  dark: {
    accent: 6,
    good: 2,
    warning: 3,
    bad: 1,
    keyword: 13,
    chosen: 237,
    added: 22,
    removed: 52,
  },
  light: {
    accent: 25,
    good: 28,
    warning: 130,
    bad: 160,
    keyword: 90,
    chosen: 254,
    added: 194,
    removed: 224,
  },
  plain: {},
};

export interface Theme {
  /** Indexes into the terminal's palette. */
  colours: Partial<Record<Tone | Ground, number>>;
  glyphs: typeof ASCII;
}

/** `background` is the terminal's answer to OSC 11, if it gave one. */
export function chooseTheme(
  setting: Config['theme'],
  env: NodeJS.ProcessEnv,
  background?: string,
): Theme {
  const detected = background && isLight(parseColour(background) ?? 0) ? 'light' : 'dark';
  const name = setting === 'auto' ? (env.NO_COLOR ? 'plain' : detected) : setting;
  const utf8 = /utf-?8/i.test(env.LC_ALL || env.LC_CTYPE || env.LANG || '');
  return { colours: COLOURS[name], glyphs: utf8 ? UNICODE : ASCII };
}

// The keys of a review. Its help and its hints are made from these tables.
import { column, type Row } from '../chrome/line';
import type { Entry, Listing } from './listing';

const SIDEWAYS_STEP = 20;
const HELP_COLS = { keys: 10, text: 28 };

const isFile = ({ type }: Entry) => type === 'file';
const isHunk = ({ type }: Entry) => type === 'hunk';
const half = ({ rows }: Listing) => Math.ceil(rows / 2);

/** `help` is the keys and the words of a line of help, which may stand for a pair of keys. */
type Help = [keys: string, does: string];

export const MOTIONS: { keys: string[]; help?: Help; run(listing: Listing): void }[] = [
  { keys: ['j', 'Down'], help: ['j k', 'down, up'], run: (l) => l.moveTo(l.cursor + 1) },
  { keys: ['k', 'Up'], run: (l) => l.moveTo(l.cursor - 1) },
  { keys: ['Space', 'PageDown'], help: ['Space b', 'a page down, up'], run: (l) => l.page(l.rows) },
  { keys: ['b', 'PageUp'], run: (l) => l.page(-l.rows) },
  { keys: ['C-d'], run: (l) => l.page(half(l)) },
  { keys: ['C-u'], run: (l) => l.page(-half(l)) },
  { keys: ['g', 'Home'], help: ['g G', 'the top, the end'], run: (l) => l.moveTo(0) },
  { keys: ['G', 'End'], run: (l) => l.moveTo(Infinity) },
  { keys: ['l', 'Right'], help: ['h l', 'sideways'], run: (l) => (l.left += SIDEWAYS_STEP) },
  { keys: ['h', 'Left'], run: (l) => (l.left = Math.max(0, l.left - SIDEWAYS_STEP)) },
  {
    keys: ['}'],
    help: ['} {', 'next, previous hunk'],
    run: (l) => l.seek(1, isHunk, { above: 1 }),
  },
  { keys: ['{'], run: (l) => l.seek(-1, isHunk, { above: 1 }) },
  { keys: ['Tab'], help: ['Tab p', 'next, previous file'], run: (l) => l.seek(1, isFile) },
  { keys: ['p', 'S-Tab'], run: (l) => l.seek(-1, isFile) },
  {
    keys: ['n'],
    help: ['n N', 'next, previous match'],
    run: (l) => (l.search ? l.findMatch(1) : l.seek(1, isFile)),
  },
  { keys: ['N'], run: (l) => l.findMatch(-1) },
  {
    keys: ['v', 'V'],
    help: ['v', 'start a range'],
    run: (l) => (l.mark = l.mark === undefined ? l.cursor : undefined),
  },
];

export const KEYS = [
  { command: 'search', keys: ['/'], does: 'search' },
  { command: 'files', keys: ['f'], does: 'find a file' },
  { command: 'comment', keys: ['c', 'Enter'], does: 'comment, or edit a comment' },
  { command: 'uncomment', keys: ['x'], does: 'delete the comment' },
  { command: 'send', keys: ['s'], does: 'send the comments' },
  { command: 'turn', keys: ['t'], does: 'the last turn, or all' },
  { command: 'earlier', keys: ['['], does: 'an earlier turn' },
  { command: 'later', keys: [']'], does: 'a later turn' },
  { command: 'edit', keys: ['e'], does: 'edit the file here' },
  { command: 'undo', keys: ['u'], does: 'undo the turn' },
  { command: 'merge', keys: ['m'], does: 'merge' },
  { command: 'resolve', keys: ['R'], does: 'ask to resolve a conflict' },
  { command: 'reload', keys: ['r'], does: 'compare again' },
  { command: 'help', keys: ['?'], does: 'these keys' },
  { command: 'close', keys: ['q'], does: 'close' },
] as const;

export type Commands = Record<(typeof KEYS)[number]['command'], () => void>;

/** The most needed first, since a narrow review has room for few. */
export function hintsOf({ comments, searching }: { comments: number; searching: boolean }) {
  return {
    ...(searching ? { 'n N': 'match', Esc: 'end search' } : { Esc: 'close' }),
    '?': 'keys',
    c: 'comment',
    ...(comments > 0 && { s: `send ${comments}` }),
    ...{ t: 'turn', u: 'undo', m: 'merge', e: 'edit', '/': 'search', v: 'range', Tab: 'file' },
  };
}

/** In as many columns as it takes to fit into `rows`. */
export function helpRows(rows: number): Row[] {
  const lines: Help[] = [
    ...MOTIONS.flatMap(({ help }) => (help ? [help] : [])),
    ...KEYS.map(({ keys, does }): Help => [keys.join(' '), does]),
  ];
  const height = Math.ceil(lines.length / Math.ceil(lines.length / rows));
  return Array.from({ length: height }, (_, y) => ({
    left: lines
      .filter((_, at) => at % height === y)
      .flatMap(([keys, does]) => [
        { text: column(keys, HELP_COLS.keys, '~'), tone: 'accent' as const },
        { text: column(does, HELP_COLS.text, '~') },
      ]),
  }));
}

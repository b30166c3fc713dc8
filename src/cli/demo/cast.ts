// Who the pretend agents are, and what they say.

/** One moment of a turn. An `ask` that is refused ends the turn. */
export type Step =
  | { tool: string; on: string; result?: string }
  | { edit: string; add: string }
  | { ask: string; command: string }
  | { answer: string };

export interface Role {
  name: string;
  worktree?: boolean;
  /** On the screen from the start. */
  greeting?: string;
  /** A prompt that it is already working on when the demo opens. */
  opening?: string;
  /** For the first pattern that a prompt matches. */
  turns: [RegExp, Step[]][];
}

export const PROJECT_FILES = {
  'cart.js':
    'export function total(items) {\n  return items.reduce((sum, i) => sum + i.price, 0);\n}\n',
  'cart.test.js':
    "import { total } from './cart.js';\n\ntest('adds', () => total([{ price: 2 }]) === 2);\n",
};

export const BUG_REPORT = 'An empty cart crashes checkout. Can you fix it?';
export const RELEASE_ORDER = 'Ship the cart fix to staging';

const ANYTHING: Role['turns'][number] = [
  /^/,
  [
    { tool: 'Read', on: 'cart.js' },
    { answer: 'Noted. I only pretend, but a real agent would be on it.' },
  ],
];

/** In the order of the panes. */
export const CAST: Role[] = [
  {
    name: 'api',
    worktree: true,
    greeting: 'Your keys come here. Type a few words, watch the border, and only then press Enter.',
    turns: [
      [
        /empty cart/,
        [
          { edit: 'cart.js', add: 'export const isEmpty = (items) => !items?.length;' },
          { answer: 'Fixed: an empty cart now costs 0.' },
        ],
      ],
      ANYTHING,
    ],
  },
  { name: 'guide', turns: [] },
  {
    name: 'tests',
    worktree: true,
    opening: 'Find what the cart tests miss',
    turns: [
      [
        /tests miss/,
        [
          { tool: 'Read', on: 'cart.js' },
          { tool: 'Run', on: 'npm test', result: '12 passed' },
          { edit: 'cart.test.js', add: "test('empty cart', () => total() === 0);" },
          { tool: 'Run', on: 'npm test', result: '1 failed' },
          { answer: 'An empty cart crashes. I will tell api.' },
        ],
      ],
      ANYTHING,
    ],
  },
  {
    name: 'deploy',
    greeting: 'Nothing to ship yet.',
    turns: [
      [
        /ship|deploy/i,
        [
          { tool: 'Run', on: 'npm run build', result: 'ok' },
          { ask: 'May I run this?', command: './deploy.sh staging' },
          { tool: 'Run', on: './deploy.sh staging', result: 'ok' },
          { answer: 'Shipped, in pretence. Nothing was run.' },
        ],
      ],
      ANYTHING,
    ],
  },
];

// Who the pretend agents are, and what they say.

/** One moment of a turn. An `ask` that is refused ends the turn. */
export type Step =
  | { tool: string; on: string; result?: string }
  | { edit: string; add: string }
  | { ask: string }
  | { answer: string }
  | { failure: string };

export interface Role {
  name: string;
  project: keyof typeof PROJECTS;
  worktree?: boolean;
  /** On the screen from the start. */
  greeting?: string;
  /** A prompt that it is already working on when the demo opens. */
  opening?: string;
  /** For the first pattern that a prompt matches. */
  turns: [RegExp, Step[]][];
}

/** The files of each repository. The tour takes place in the first. */
export const PROJECTS = {
  shop: {
    'cart.js':
      'export function total(items) {\n  return items.reduce((sum, i) => sum + i.price, 0);\n}\n',
    'cart.test.js':
      "import { total } from './cart.js';\n\ntest('adds', () => total([{ price: 2 }]) === 2);\n",
  },
  handbook: { 'index.md': '# Handbook\n' },
  mobile: { 'login.js': 'export const methods = [];\n' },
};

export const BUG_REPORT = 'An empty cart crashes checkout. Can you fix it?';
export const LOGIN_ORDER = 'Add passkeys to the login screen';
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
    project: 'shop',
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
  { name: 'guide', project: 'shop', turns: [] },
  {
    name: 'tests',
    project: 'shop',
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
    project: 'shop',
    greeting: 'Nothing to ship yet.',
    turns: [
      [
        /ship|deploy/i,
        [
          { tool: 'Run', on: 'npm run build', result: 'ok' },
          { ask: 'Run ./deploy.sh staging?' },
          { tool: 'Run', on: './deploy.sh staging', result: 'ok' },
          { answer: 'Shipped, in pretence. Nothing was run.' },
        ],
      ],
      ANYTHING,
    ],
  },
  {
    name: 'search',
    project: 'handbook',
    worktree: true,
    opening: 'Add a search box to every page',
    turns: [
      [
        /search box/,
        [
          { edit: 'index.md', add: '<input type="search" name="q">' },
          { answer: 'Every page has a search box now.' },
        ],
      ],
      ANYTHING,
    ],
  },
  {
    name: 'links',
    project: 'handbook',
    opening: 'Mend the broken links',
    turns: [
      [
        /broken links/,
        [{ tool: 'Read', on: 'index.md' }, { failure: 'API error 429: rate limit reached' }],
      ],
      ANYTHING,
    ],
  },
  {
    name: 'login',
    project: 'mobile',
    worktree: true,
    turns: [
      [
        /passkeys/,
        [
          { edit: 'login.js', add: "methods.push('passkey');" },
          { ask: 'Run npm install passkeys?' },
          { answer: 'Passkeys work, in pretence.' },
        ],
      ],
      ANYTHING,
    ],
  },
  {
    name: 'icons',
    project: 'mobile',
    opening: 'Redraw the icons for dark mode',
    turns: [
      [
        /icons/,
        [
          ...Array.from({ length: 90 }, (_, n) => ({ tool: 'Draw', on: `icon-${n + 1}.svg` })),
          { answer: 'All 90 icons have a dark version.' },
        ],
      ],
      ANYTHING,
    ],
  },
];

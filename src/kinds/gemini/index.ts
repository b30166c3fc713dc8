import type { Kind } from '../kind';
import { anyOf, type ResumeStyle } from '../resume';
import { SLOW_AGENT } from '../submit/style';
import { geminiHooks } from './hooks';
import { readGemini } from './read';

const resume: ResumeStyle = {
  byId: (id) => ['--resume', id],
  latest: ['--resume', 'latest'],
  nothingToContinue: /no previous sessions? found|invalid session identifier/i,
  transcriptRow: /^( [>!] |✦ )/,
  switches: anyOf(
    '-d --debug -s --sandbox -y --yolo --skip-trust --screen-reader --.*raw-output.* --no-.*',
  ),
  lists: anyOf('-e --extensions --(admin-)?policy --allowed-.* --include-directories'),
  naming: anyOf('-r --resume --session-id'),
  dropped: anyOf('-i --prompt-interactive --session-file'),
  ownWorktree: anyOf('-w --worktree'),
  storeVariables: ['GEMINI_CLI_HOME'],
  batch: anyOf('-p --prompt --(experimental-)?acp mcp extensions? skills? hooks? gemma models'),
};

export const gemini: Kind = {
  name: 'gemini',
  isAgent: true,
  recognises: ({ program }) => /^gemini(-cli)?$/.test(program),
  read: readGemini,
  hooks: geminiHooks,
  resume,
  submit: {
    ...SLOW_AGENT,
    // An Enter within 40 ms of a paste is taken for a newline.
    enterGapMs: 80,
    // It draws its composer, turns on bracketed paste, and only then asks whether to trust the folder.
    settleMs: 1500,
    // Two Ctrl+C within 3 s quit, whoever presses them. One Esc closes a menu, and two clear.
    clear: { key: 'Escape', atMost: 3, gapMs: 120 },
  },
};

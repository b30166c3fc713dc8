import type { Manifest } from '../kind';
import { SLOW_AGENT } from '../submit/style';
import { geminiHooks } from './hooks';
import { readGemini } from './read';

export const gemini: Manifest = {
  command: ['gemini', 'gemini-cli'],
  tested: '0.72.0',
  approvesTools: false,
  modelOption: '--model',
  finder: readGemini,
  hooks: geminiHooks,
  resume: {
    byId: ['--resume', '{id}'],
    latest: ['--resume', 'latest'],
    nothingToContinue: /no previous sessions? found|invalid session identifier/i,
    transcriptRow: /^( [>!] |✦ )/,
    switches:
      '-d --debug -s --sandbox -y --yolo --skip-trust --screen-reader --raw-output --accept-raw-output-risk --no-*',
    lists: '-e --extensions --policy --admin-policy --allowed-* --include-directories',
    naming: '-r --resume --session-id',
    dropped: '-i --prompt-interactive --session-file',
    ownWorktree: '-w --worktree',
    storeVariables: ['GEMINI_CLI_HOME'],
    batch:
      '-p --prompt --acp --experimental-acp mcp extension extensions skill skills hook hooks gemma models',
  },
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

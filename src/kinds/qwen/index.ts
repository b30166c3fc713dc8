import type { Manifest } from '../kind';
import { SLOW_AGENT } from '../submit/style';
import { qwenHooks } from './hooks';

/** Qwen Code. */
export const qwen: Manifest = {
  command: ['qwen', 'qwen-code'],
  tested: '0.24.4',
  approvesTools: false,
  // Left to itself, it has a model judge which tools may run.
  askArgs: ['--approval-mode', 'default'],
  modelOption: '--model',

  finder: 'rules',
  // `*` stands for `>` while every tool is approved.
  prompt: /^[>*!] /,
  placeholder: /^Type your message/,
  suggestions: true,
  shellMode: /^! |^ +shell mode enabled/,
  working: /^title: ◐|^ +[\u2800-\u28ff] \S/,
  // Its hook for a failure goes through a second process, which a busy machine starts late.
  failure: /^ {2}✕ \[API Error/,
  blocked: /^title: ✳|^ +[\u2800-\u28ff] Waiting for user|Do you trust/,
  picker: /^ *[╭╰]─/,
  choices: ['numbered'],
  dialogTop: /^ {2}> |^ *╭─/,

  submit: {
    ...SLOW_AGENT,
    // A second Ctrl+C would quit. One Esc closes a menu, and two clear.
    clear: { key: 'Escape', atMost: 3, gapMs: 120 },
  },
  hooks: qwenHooks,
  resume: {
    byId: ['--resume', '{id}'],
    latest: ['--continue'],
    nothingToContinue: /no (saved|previous) sessions? (was )?found/i,
    storeVariables: ['QWEN_HOME', 'QWEN_RUNTIME_DIR'],
    switches: `
      -c --continue -d --debug -s --sandbox -y --yolo --bare --safe-mode --insecure --telemetry
      --telemetry-log-prompts --chat-recording --fork-session --screen-reader --openai-logging
      --experimental-* --no-*`,
    lists:
      '-e --extensions --allowed-* --include-directories --add-dir --core-tools --exclude-tools',
    naming: '-r --resume --session-id',
    inexact: '--fork-session',
    dropped: '-c --continue -i --prompt-interactive',
    ownWorktree: '--worktree',
    batch:
      '-p --prompt --acp auth board channel extensions hooks mcp review sandbox serve sessions update',
  },
};

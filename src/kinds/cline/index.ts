import type { Manifest } from '../kind';
import { CTRL_U, SLOW_AGENT } from '../submit/style';
import { clineHooks } from './hooks';

export const cline: Manifest = {
  command: ['cline'],
  tested: '3.0.76',
  approvesTools: true,
  modelOption: '--model',

  // Its input line can stay on the screen without the keyboard, and the cursor is then hidden.
  finder: 'rules',
  prompt: /^ *❯ /,
  placeholder: /^(What can I do|Ask anything|Plan something)/,
  working: /^ +[\u2800-\u28ff] \S/,
  blocked: /^ *Cline (needs|is asking)|\[y\] Approve/,
  picker: /╭─/,
  choices: ['lettered', 'pointed'],
  dialogTop: /^ *Cline (needs|is asking)/,

  submit: {
    ...SLOW_AGENT,
    // An Enter that comes with a paste is not taken.
    enterGapMs: 30,
    // Ctrl+C quits if the draft is only white space.
    clear: CTRL_U,
  },
  hooks: clineHooks,
  resume: {
    byId: ['--id', '{id}'],
    nothingToContinue: /session.* not found/i,
    storeVariables: ['CLINE_DIR', 'CLINE_DATA_DIR'],
    switches: '-p --plan --act -y --yolo -i --tui -v --verbose --json --worktree',
    naming: '--id',
    ownWorktree: '--worktree',
    batch: `
      --json --acp -z --zen --update --kanban auth config plugin skill connect mcp doctor history h
      hook schedule hub update version kanban dashboard`,
  },
};

import type { Manifest } from '../kind';
import { AGENT } from '../submit/style';
import { piHooks } from './hooks';

export const pi: Manifest = {
  command: ['pi', 'pi-coding-agent'],
  tested: '1.10.0',
  approvesTools: true,
  modelOption: '--model',

  // It has no prompt and no placeholder, so spaces behind the caret cannot be seen.
  finder: 'rules',
  hiddenCursor: true,
  working: /^── [\u2800-\u28ff] /,
  picker: /^ *→ \S|\besc(ape)?\S* (to )?cancel/i,
  choices: ['pointed'],

  submit: { ...AGENT, commandWords: [] },
  hooks: piHooks,
  resume: {
    byId: ['--session', '{id}'],
    latest: ['--continue'],
    nothingToContinue: /no session found/i,
    storeVariables: ['PI_CODING_AGENT_DIR', 'PI_CODING_AGENT_SESSION_DIR'],
    switches: '-c --continue -r --resume -p --print -a --approve --offline --verbose --no-*',
    naming: '--session --session-id',
    dropped: '-c --continue -r --resume --fork',
    batch: `
      -p --print --mode --export --list-models --no-session install remove uninstall update list
      config auth mcp`,
  },
};

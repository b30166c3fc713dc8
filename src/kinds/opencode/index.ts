import type { Kind } from '../kind';
import { anyOf, type ResumeStyle } from '../resume';
import { SLOW_AGENT } from '../submit/style';
import { opencodeHooks } from './hooks';
import { readOpenCode } from './read';

const resume: ResumeStyle = {
  byId: (id) => ['--session', id],
  latest: ['--continue'],
  nothingToContinue: /session not found|no sessions? found/i,
  // A prompt, the line under an answer, or the logo that stands in for an empty conversation.
  transcriptRow: /^\s*(┃ +\S|▣ |█)/,
  switches: anyOf('-c --continue --fork --auto --mini --mdns --pure --print-logs --no-.*'),
  lists: anyOf('--cors'),
  naming: anyOf('-s --session'),
  inexact: anyOf('--fork'),
  dropped: anyOf('-c --continue --prompt'),
  storeVariables: ['XDG_DATA_HOME', 'OPENCODE_DB'],
  batch: anyOf(`
    acp mcp attach run debug providers auth agent upgrade uninstall serve web models stats export
    import github pr session plugin db`),
  keepsWords: true,
};

export const opencode: Kind = {
  name: 'opencode',
  isAgent: true,
  recognises: ({ program }) => /^opencode(-ai)?$/.test(program),
  read: readOpenCode,
  hooks: opencodeHooks,
  resume,
  submit: {
    ...SLOW_AGENT,
    // It empties the box, and only then asks its server to start the turn.
    turnLagMs: 1000,
    // The first Esc asks for a second.
    interrupt: { key: 'Escape', atMost: 4, gapMs: 300 },
  },
};

import type { Manifest } from '../kind';
import { SLOW_AGENT } from '../submit/style';
import { opencodeHooks } from './hooks';
import { readOpenCode } from './read';

export const opencode: Manifest = {
  command: ['opencode', 'opencode-ai', 'opencode2'],
  tested: '1.19.5, 2.2.5',
  approvesTools: false,
  modelOption: '--model',
  finder: readOpenCode,
  hooks: opencodeHooks,
  resume: {
    byId: ['--session', '{id}'],
    latest: ['--continue'],
    nothingToContinue: /session not found|no sessions? found/i,
    // A prompt, the line under an answer, or the logo that stands in for an empty conversation.
    transcriptRow: /^\s*(┃ +\S|▣ |█)/,
    switches: '-c --continue --fork --auto --mini --mdns --pure --print-logs --standalone --no-*',
    lists: '--cors',
    naming: '-s --session',
    inexact: '--fork',
    dropped: '-c --continue --prompt',
    storeVariables: ['XDG_DATA_HOME', 'OPENCODE_DB'],
    batch: `
      acp mcp attach run debug providers auth agent upgrade uninstall serve web models stats export
      import github pr session plugin db api mini pair reload service update`,
    keepsWords: true,
  },
  submit: {
    ...SLOW_AGENT,
    // It empties the box, and only then asks its server to start the turn.
    turnLagMs: 1000,
    // The first Esc asks for a second.
    interrupt: { key: 'Escape', atMost: 4, gapMs: 300 },
  },
};

import { anyOf, type ResumeStyle } from './resume';

export const opencodeResume: ResumeStyle = {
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
  batch: anyOf(`
    acp mcp attach run debug providers auth agent upgrade uninstall serve web models stats export
    import github pr session plugin db`),
  keepsWords: true,
};

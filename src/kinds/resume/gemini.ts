import { anyOf, type ResumeStyle } from './resume';

export const geminiResume: ResumeStyle = {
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
  batch: anyOf('-p --prompt --(experimental-)?acp mcp extensions? skills? hooks? gemma models'),
};

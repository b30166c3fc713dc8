import type { Kind } from '../kind';
import { anyOf, type ResumeStyle } from '../resume';
import { AGENT } from '../submit/style';
import { claudeHooks } from './hooks';
import { readClaude } from './read';

const resume: ResumeStyle = {
  byId: (id) => ['--resume', id],
  latest: ['--continue'],
  nothingToContinue: /no conversations? (was )?found/i,
  switches: anyOf(`
    -c --continue -p --print --fork-session --bare --brief --chrome --ide --restricted --safe-mode
    --strict-mcp-config --tmux --verbose --ax-screen-reader --no-.* --allow-.* --dangerously-.*
    --disable-.* --exclude-.* --include-.*`),
  lists: anyOf('--add-dir --(dis)?allowed(Tools|-tools) --betas --file --mcp-config --tools'),
  naming: anyOf('-r --resume --session-id'),
  inexact: anyOf('--fork-session'),
  dropped: anyOf('-c --continue --from-pr --teleport --tmux'),
  ownWorktree: anyOf('-w --worktree'),
  storeVariables: ['CLAUDE_CONFIG_DIR'],
  batch: anyOf(`
    -p --print --bg --background --cloud agents attach auth doctor gateway import install logs mcp
    plugins? purge respawn setup-token update upgrade`),
};

export const claude: Kind = {
  name: 'claude',
  isAgent: true,
  recognises: ({ program }) => /^claude(-code)?$/.test(program),
  read: readClaude,
  hooks: claudeHooks,
  resume,
  submit: { ...AGENT, paste: 'pieces' },
};

import type { Manifest } from '../kind';
import { AGENT } from '../submit/style';
import { claudeHooks } from './hooks';
import { readClaude } from './read';

export const claude: Manifest = {
  command: ['claude', 'claude-code'],
  tested: '2.1.358',
  approvesTools: false,
  modelOption: '--model',
  finder: readClaude,
  hooks: claudeHooks,
  resume: {
    byId: ['--resume', '{id}'],
    latest: ['--continue'],
    nothingToContinue: /no conversations? (was )?found/i,
    switches: `
      -c --continue -p --print --fork-session --bare --brief --chrome --ide --restricted --safe-mode
      --strict-mcp-config --tmux --verbose --ax-screen-reader --no-* --allow-* --dangerously-*
      --disable-* --exclude-* --include-*`,
    lists: '--add-dir --allowed* --disallowed* --betas --file --mcp-config --tools',
    naming: '-r --resume --session-id',
    inexact: '--fork-session',
    dropped: '-c --continue --from-pr --teleport --tmux',
    ownWorktree: '-w --worktree',
    storeVariables: ['CLAUDE_CONFIG_DIR'],
    batch: `
      -p --print --bg --background --cloud agents attach auth doctor gateway import install logs mcp
      plugin plugins purge respawn setup-token update upgrade`,
  },
  submit: { ...AGENT, paste: 'pieces' },
};

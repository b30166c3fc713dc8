import type { Manifest } from '../kind';
import { AGENT } from '../submit/style';
import { codexHooks } from './hooks';
import { readCodex } from './read';

export const codex: Manifest = {
  command: ['codex', 'codex-x86_64-*', 'codex-aarch64-*'],
  tested: '0.177.3',
  approvesTools: false,
  modelOption: '--model',
  finder: readCodex,
  hooks: codexHooks,
  resume: {
    byId: ['resume', '{id}'],
    latest: ['resume', '--last'],
    nothingToContinue: /no (saved )?sessions? (was )?found/i,
    switches: `
      --last --all --include-* --oss --search --strict-config --worktree --approve-for-me --full-auto
      --yolo --no-* --dangerously-*`,
    lists: '-i --image',
    namingCommand: 'resume',
    inexact: '--last',
    dropped: '--all --include-non-interactive -i --image',
    ownWorktree: '--worktree',
    storeVariables: ['CODEX_HOME', 'CODEX_SQLITE_HOME'],
    batch: `
      e exec agents review login logout mcp *-server remote-control plugin update doctor sandbox debug
      queue archive unarchive delete apply cloud features --cloud`,
  },
  submit: { ...AGENT, commandWords: [] },
};

import type { Kind } from '../kind';
import { anyOf, type ResumeStyle } from '../resume';
import { AGENT } from '../submit/style';
import { codexHooks } from './hooks';
import { readCodex } from './read';

const resume: ResumeStyle = {
  byId: (id) => ['resume', id],
  latest: ['resume', '--last'],
  nothingToContinue: /no (saved )?sessions? (was )?found/i,
  switches: anyOf(`
    --last --all --include-.* --oss --search --strict-config --worktree --approve-for-me --full-auto
    --yolo --no-.* --dangerously-.*`),
  lists: anyOf('-i --image'),
  namingCommand: 'resume',
  inexact: anyOf('--last'),
  dropped: anyOf('--all --include-non-interactive -i --image'),
  ownWorktree: anyOf('--worktree'),
  storeVariables: ['CODEX_HOME', 'CODEX_SQLITE_HOME'],
  batch: anyOf(`
    e exec agents review login logout mcp .*-server remote-control plugin update doctor sandbox debug
    queue archive unarchive delete apply cloud features --cloud`),
};

export const codex: Kind = {
  name: 'codex',
  isAgent: true,
  recognises: ({ program }) => /^codex(-(x86_64|aarch64)-.+)?$/.test(program),
  read: readCodex,
  hooks: codexHooks,
  resume,
  submit: { ...AGENT, commandWords: [] },
};

import { codexHooks } from './hooks/codex';
import type { Kind } from './kind';
import { readCodex } from './read/codex';
import { codexResume } from './resume/codex';
import { CODEX_SUBMIT } from './submit/style';

export const codex: Kind = {
  name: 'codex',
  isAgent: true,
  recognises: ({ program }) => /^codex(-(x86_64|aarch64)-.+)?$/.test(program),
  read: readCodex,
  hooks: codexHooks,
  resume: codexResume,
  submit: CODEX_SUBMIT,
};

import { opencodeHooks } from './hooks/opencode';
import type { Kind } from './kind';
import { readOpenCode } from './read/opencode';
import { opencodeResume } from './resume/opencode';
import { OPENCODE_SUBMIT } from './submit/style';

export const opencode: Kind = {
  name: 'opencode',
  isAgent: true,
  recognises: ({ program }) => /^opencode(-ai)?$/.test(program),
  read: readOpenCode,
  hooks: opencodeHooks,
  resume: opencodeResume,
  submit: OPENCODE_SUBMIT,
};

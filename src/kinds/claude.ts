import { claudeHooks } from './hooks/claude';
import type { Kind } from './kind';
import { readClaude } from './read/claude';
import { claudeResume } from './resume/claude';
import { CLAUDE_SUBMIT } from './submit/style';

export const claude: Kind = {
  name: 'claude',
  isAgent: true,
  recognises: ({ program }) => /^claude(-code)?$/.test(program),
  read: readClaude,
  hooks: claudeHooks,
  resume: claudeResume,
  submit: CLAUDE_SUBMIT,
};

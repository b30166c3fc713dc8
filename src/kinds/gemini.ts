import { geminiHooks } from './hooks/gemini';
import type { Kind } from './kind';
import { readGemini } from './read/gemini';
import { geminiResume } from './resume/gemini';
import { GEMINI_SUBMIT } from './submit/style';

export const gemini: Kind = {
  name: 'gemini',
  isAgent: true,
  recognises: ({ program }) => /^gemini(-cli)?$/.test(program),
  read: readGemini,
  hooks: geminiHooks,
  resume: geminiResume,
  submit: GEMINI_SUBMIT,
};

import { geminiHooks } from './hooks/gemini';
import type { Kind } from './kind';
import { readGemini } from './read/gemini';
import { geminiResume } from './resume/gemini';

export const gemini: Kind = {
  name: 'gemini',
  isAgent: true,
  recognises: ({ program }) => /^gemini(-cli)?$/.test(program),
  read: readGemini,
  // Gemini takes an Enter within 40 ms of a paste for a newline.
  hooks: geminiHooks,
  resume: geminiResume,
  submit: { paste: 'whole', enterGapMs: 80, interruptKey: 'Escape', commands: /^\s*[/!]/ },
};

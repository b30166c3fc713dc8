import type { Manifest } from './kind';
import { AGENT } from './submit/style';

/** Continue CLI. It can resume only the last conversation of all, whichever agent had it. */
export const cn: Manifest = {
  command: ['cn'],
  tested: '1.5.47',
  approvesTools: false,

  finder: 'box',
  // A placeholder that wraps may take the space after it.
  prompt: /^│ [●$]/,
  placeholder: /^▋Ask anything/,
  working: /^ [\u2800-\u28ff]{3} /,
  failure: /^Error: /,
  blocked: /^│ +(Would you like to continue|> Continue|\? \S)/,
  picker: /^│.* navigate/,
  choices: ['pointed'],

  // It never turns on bracketed paste, and an Enter that comes with text is taken for more text.
  submit: { ...AGENT, paste: 'by-mode', enterGapMs: 30 },
};

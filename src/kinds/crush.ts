import type { Manifest } from './kind';
import { AGENT, CTRL_U } from './submit/style';

export const crush: Manifest = {
  command: ['crush'],
  tested: '0.46.1',
  approvesTools: false,

  finder: 'gutter',
  // The second is shown while every tool is approved.
  prompt: /^ +> |^ +! +/,
  continuation: /^ :::/,
  // One of these, at random.
  placeholder:
    /^(Ready( for instructions|[!?.]+)|Yolo mode!|(Working|Processing|Thinking|[BP]r+)[!.]+)$/,
  working: /^ esc (press again to )?cancel|^ +> (Working|Processing|Thinking|[BP]r+)[!.]+$/,
  blocked: /│ +Permission Required|Would you like to initialize/,
  picker: /╭─/,

  submit: {
    ...AGENT,
    // It may call the model before it shows that it works.
    turnLagMs: 1500,
    // The first Esc asks for a second.
    interrupt: { key: 'Escape', atMost: 4, gapMs: 300 },
    // Ctrl+C offers to quit.
    clear: CTRL_U,
  },
};

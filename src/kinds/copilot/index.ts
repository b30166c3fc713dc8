import type { Manifest } from '../kind';
import { SLOW_AGENT } from '../submit/style';
import { copilotHooks } from './hooks';

/** GitHub Copilot CLI. */
export const copilot: Manifest = {
  command: ['copilot', 'copilot-linux*', 'copilot-darwin*'],
  tested: '1.0.102',
  approvesTools: false,
  modelOption: '--model',

  finder: 'rules',
  // The second is for a terminal that has told its colours.
  prompt: /^[❯┃!] /,
  sidebar: true,
  draftHint: /· @/,
  shellMode: /(^|│)! |(^|[│·]) Shell\b|exit shell mode/,
  working: /(^|│) [◉◎○●∙] (Working|Thinking|.*\besc (esc|to|cancel|interrupt))/,
  blocked: /│ ❯ \d\. |Copilot needs information/,
  picker: /\besc\b/,
  choices: ['numbered', 'pointed'],
  dialogTop: /(^|│)(╭─| Copilot needs information)/,

  submit: { ...SLOW_AGENT, interrupt: { key: 'Escape', atMost: 4, gapMs: 300 } },
  hooks: copilotHooks,
  resume: {
    byId: ['--resume={id}'],
    latest: ['--continue'],
    nothingToContinue: /no (previous )?session/i,
    storeVariables: ['COPILOT_HOME'],
    switches: `
      --continue --fleet --banner --screen-reader --plain-diff --yolo --autopilot --plan --remote
      --remote-export --experimental --assisted-approval --enable-memory --enable-all-* --allow-all*
      --disallow-temp-dir --disable-builtin-mcps --disable-client-telemetry --no-*`,
    lists: '--allow-tool --deny-tool --allow-url --deny-url *-tools --secret-env-vars',
    naming: '-r --resume --session-id',
    dropped: '--continue -i --interactive -n --name --fleet --connect',
    ownWorktree: '-w --worktree',
    batch: `
      -p --prompt --acp app login help init config update version workflow sessions memories plugin
      mcp skill instruction lsp sandbox completion`,
  },
};

import type { Manifest } from './kind';
import { extended } from './manifest';
import { opencode } from './opencode';
import { hooksOfFork } from './opencode/hooks';

/** Kilo Code, a fork of OpenCode 1. */
export const kilo: Manifest = extended(opencode, {
  command: ['kilo', 'kilocode'],
  tested: '7.7.7',
  hooks: hooksOfFork({ prefix: 'KILO', user: 'kilo' }),
  resume: {
    switches: '-c --continue --fork --cloud-fork --auto --mini --mdns --pure --print-logs --no-*',
    inexact: '--fork --cloud-fork',
    ownWorktree: '--worktree',
    storeVariables: ['XDG_DATA_HOME', 'KILO_DB'],
    batch: `
      acp mcp attach run debug providers auth agent upgrade uninstall serve models stats export
      import github pr session plugin plug db console cloud roll-call profile remote daemon config
      worktree completion help`,
  },
});

import type { Command } from 'commander';

interface Verb {
  define: (command: Command) => void;
}

/** In the order of the help. A verb is loaded only when it runs. */
export const verbs: Record<string, () => Promise<Verb>> = {
  tui: () => import('./verbs/tui'),
  attach: () => import('./verbs/attach'),
  spawn: () => import('./verbs/spawn'),
  up: () => import('./verbs/up'),
  ls: () => import('./verbs/ls'),
  read: () => import('./verbs/read'),
  keys: () => import('./verbs/keys'),
  send: () => import('./verbs/send'),
  inbox: () => import('./verbs/inbox'),
  cancel: () => import('./verbs/cancel'),
  resend: () => import('./verbs/resend'),
  explain: () => import('./verbs/explain'),
  wait: () => import('./verbs/wait'),
  result: () => import('./verbs/result'),
  report: () => import('./verbs/report'),
  record: () => import('./verbs/record'),
  inspect: () => import('./verbs/inspect'),
  diff: () => import('./verbs/diff'),
  merge: () => import('./verbs/merge'),
  kill: () => import('./verbs/kill'),
  rm: () => import('./verbs/rm'),
  rename: () => import('./verbs/rename'),
  resume: () => import('./verbs/resume'),
  host: () => import('./verbs/host'),
  bridge: () => import('./verbs/bridge'),
  broker: () => import('./verbs/broker'),
  mcp: () => import('./verbs/mcp'),
  doctor: () => import('./verbs/doctor'),
  demo: () => import('./verbs/demo'),
  completion: () => import('./verbs/completion'),
};

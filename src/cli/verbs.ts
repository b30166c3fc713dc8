import type { Command } from 'commander';

interface Verb {
  define: (command: Command) => void;
}

/** By the headings of the help, in its order. A verb is loaded only when it runs. */
const GROUPS: Record<string, Record<string, () => Promise<Verb>>> = {
  Look: {
    tui: () => import('./verbs/tui'),
    attach: () => import('./verbs/attach'),
    ls: () => import('./verbs/ls'),
    read: () => import('./verbs/read'),
    log: () => import('./verbs/log'),
    events: () => import('./verbs/events'),
    diff: () => import('./verbs/diff'),
    record: () => import('./verbs/record'),
  },
  'Start and end': {
    spawn: () => import('./verbs/spawn'),
    up: () => import('./verbs/up'),
    merge: () => import('./verbs/merge'),
    rename: () => import('./verbs/rename'),
    kill: () => import('./verbs/kill'),
    rm: () => import('./verbs/rm'),
    worktrees: () => import('./verbs/worktrees'),
    resume: () => import('./verbs/resume'),
  },
  'Messages and answers': {
    send: () => import('./verbs/send'),
    inbox: () => import('./verbs/inbox'),
    cancel: () => import('./verbs/cancel'),
    resend: () => import('./verbs/resend'),
    keys: () => import('./verbs/keys'),
    wait: () => import('./verbs/wait'),
    result: () => import('./verbs/result'),
    report: () => import('./verbs/report'),
    explain: () => import('./verbs/explain'),
    inspect: () => import('./verbs/inspect'),
    mcp: () => import('./verbs/mcp'),
  },
  'Hosts and the broker': {
    host: () => import('./verbs/host'),
    bridge: () => import('./verbs/bridge'),
    broker: () => import('./verbs/broker'),
  },
  'Set-up': {
    demo: () => import('./verbs/demo'),
    doctor: () => import('./verbs/doctor'),
    completion: () => import('./verbs/completion'),
  },
};

export const VERBS = Object.entries(GROUPS).flatMap(([group, verbs]) =>
  Object.entries(verbs).map(([name, load]) => ({ name, group, load })),
);

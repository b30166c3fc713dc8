import type { Command } from 'commander';

interface Verb {
  /** `programFor` makes a parser for any verb, for a verb that reads other command lines. */
  define: (command: Command, programFor: (verb?: string) => Promise<Command>) => void;
}

/** By the headings of the help, in its order. A verb is loaded only when it runs. */
const GROUPS: Record<string, Record<string, () => Promise<Verb>>> = {
  Look: {
    tui: () => import('./verbs/tui'),
    attach: () => import('./verbs/attach'),
    ls: () => import('./verbs/ls'),
    read: () => import('./verbs/read'),
    log: () => import('./verbs/log'),
    diff: () => import('./verbs/diff'),
  },
  'Start and end': {
    spawn: () => import('./verbs/spawn'),
    up: () => import('./verbs/up'),
    exec: () => import('./verbs/exec'),
    undo: () => import('./verbs/undo'),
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
    answer: () => import('./verbs/answer'),
    continue: () => import('./verbs/continue'),
    wait: () => import('./verbs/wait'),
    result: () => import('./verbs/result'),
  },
  'Set-up': {
    demo: () => import('./verbs/demo'),
    host: () => import('./verbs/host'),
    kinds: () => import('./verbs/kinds'),
    doctor: () => import('./verbs/doctor'),
    completion: () => import('./verbs/completion'),
  },
  'For scripts and troubleshooting': {
    events: () => import('./verbs/events'),
    report: () => import('./verbs/report'),
    mcp: () => import('./verbs/mcp'),
    explain: () => import('./verbs/explain'),
    record: () => import('./verbs/record'),
    inspect: () => import('./verbs/inspect'),
    broker: () => import('./verbs/broker'),
    bridge: () => import('./verbs/bridge'),
  },
};

export const VERBS = Object.entries(GROUPS).flatMap(([group, verbs]) =>
  Object.entries(verbs).map(([name, load]) => ({ name, group, load })),
);

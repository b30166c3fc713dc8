// Cline runs the scripts in its home folder's `hooks`, so it gets a view of that folder with ours added.
import { posix } from 'node:path';
import * as z from 'zod';
import type { Decoder, Hooks, Report } from '../hooks';
import { usesOf } from '../invocation';

/** Cline ignores the case of these names, and a user's own scripts will not be spelt so. */
const SCRIPTS = ['TASKSTART', 'TASKRESUME', 'TASKCOMPLETE', 'TASKCANCEL', 'TASKERROR'];
const SUBCOMMANDS =
  /^(auth|config|plugin|skill|connect|mcp|doctor|history|h|hook|schedule|hub|update|version|kanban|dashboard)$/;
/** `--data-dir` would override these. */
const DATA_VARIABLES = /^CLINE_((DB|SESSION|TEAM)_DATA_DIR|PROVIDER_SETTINGS_PATH)$/;

const EVENTS = {
  agent_start: 'start',
  agent_resume: 'start',
  agent_end: 'stop',
  agent_abort: 'stop',
  agent_error: 'failed',
} as const satisfies Record<string, Report['event']>;

const Payload = z.object({
  hookName: z.enum(Object.keys(EVENTS) as (keyof typeof EVENTS)[]),
  timestamp: z.string(),
  sessionContext: z.object({ rootSessionId: z.string() }),
  parent_agent_id: z.null().optional(),
  turn: z.object({ outputText: z.string().optional() }).optional(),
  error: z.object({ message: z.string() }).optional(),
});

function decoder(): Decoder {
  let latest = '';
  return (payload) => {
    const { data } = Payload.safeParse(payload);
    // Cline waits for no hook, so a short turn's start can come after its end.
    if (!data || (EVENTS[data.hookName] === 'start' && data.timestamp < latest)) return undefined;
    latest = data.timestamp;
    return {
      event: EVENTS[data.hookName],
      answer: data.turn?.outputText || undefined,
      reason: data.error?.message,
      conversation: data.sessionContext.rootSessionId,
    };
  };
}

export const clineHooks: Hooks = {
  attach({ args, env, cwd, folder, hook, mcp }) {
    if (SUBCOMMANDS.test(args[0] ?? '') || args.some((arg) => /^(-z|--zen|--kanban)$/.test(arg)))
      return undefined;
    if (mcp) throw new Error('Cline takes one only from its own settings');
    if (usesOf(args, '--config').length > 0) throw new Error('--config names its hooks');
    const hasOwnData = usesOf(args, '--data-dir').length > 0 || env.CLINE_SANDBOX === '1';
    const moved = Object.keys(env).find((name) => DATA_VARIABLES.test(name));
    if (moved && !hasOwnData) throw new Error(`${moved} is set`);
    const home = posix.resolve(cwd, env.CLINE_DIR || `${env.HOME}/.cline`);
    // Given a data folder, even its usual one, it runs its turns itself. Otherwise a daemon that all
    // share may run them, with the hooks of whichever agent started that.
    const data = ['--data-dir', env.CLINE_DATA_DIR || `${home}/data`];
    return {
      args: hasOwnData ? args : [...data, ...args],
      env: { CLINE_DIR: folder },
      files: Object.fromEntries(SCRIPTS.map((name) => [`hooks/${name}.bash`, `${hook}\n`])),
      mirror: { of: home, shared: ['data'] },
    };
  },
  decoder,
};

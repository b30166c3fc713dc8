import { posix } from 'node:path';
import * as z from 'zod';
import { OWN_NAME, type Attachment, type Hooks, type Launch, type Report } from '../hooks';
import { usesOf } from '../invocation';

/** Tools and approvals are left to the screen, which spares a process for each. */
const EVENTS: Record<string, Report['event']> = {
  SessionStart: 'session',
  UserPromptSubmit: 'start',
  Stop: 'stop',
  StopFailure: 'stop',
};

const SUBCOMMANDS =
  /^(agents|attach|auth|config|doctor|install|mcp|plugins?|remote-control|setup-token|update|upgrade)$/;

const Settings = z.looseObject({ hooks: z.record(z.string(), z.array(z.unknown())).default({}) });

const Payload = z.object({
  hook_event_name: z.string(),
  session_id: z.string().optional(),
  prompt_id: z.string().optional(),
  prompt: z.string().optional(),
  last_assistant_message: z.string().nullish(),
  stop_hook_active: z.boolean().optional(),
  /** Only a subagent's events have one. */
  agent_id: z.undefined().optional(),
});

/** Claude takes only its last `--settings`, so the user's own are merged into ours. */
function withHooks(launch: Launch, command: string): Required<Pick<Attachment, 'args' | 'files'>> {
  const { args, cwd, folder } = launch;
  const own = usesOf(args, '--settings').at(-1);
  const source = own?.value.trim() ?? '{}';
  const inline = source.startsWith('{');
  const text = inline ? source : launch.read(posix.resolve(cwd, source));
  if (text === undefined) throw new Error(`there is no settings file ${source}`);
  const settings = Settings.parse(JSON.parse(text));
  for (const event of Object.keys(EVENTS)) {
    (settings.hooks[event] ??= []).push({ hooks: [{ type: 'command', command }] });
  }
  const merged = JSON.stringify(settings);
  // A file may hold keys, which have no place on a command line.
  const option = ['--settings', inline ? merged : posix.join(folder, 'settings.json')];
  return {
    args: args.toSpliced(own?.from ?? 0, own ? own.to - own.from : 0, ...option),
    files: inline ? {} : { 'settings.json': merged },
  };
}

export const claudeHooks: Hooks = {
  attach(launch) {
    const { hook, mcp } = launch;
    if (SUBCOMMANDS.test(launch.args[0] ?? '')) return undefined;
    const { args, files } = hook ? withHooks(launch, hook) : { args: launch.args, files: {} };
    // Otherwise the model is given only the names of the tools, and has to search for them.
    const mcpServers = { [OWN_NAME]: { ...mcp, alwaysLoad: true } };
    // In two words, this option would also swallow an initial prompt.
    const server = `--mcp-config=${JSON.stringify({ mcpServers })}`;
    return { args: mcp ? [server, ...args] : args, files };
  },

  decoder: () => (payload) => {
    const { data } = Payload.safeParse(payload);
    const event = data && EVENTS[data.hook_event_name];
    if (!event) return undefined;
    return {
      event,
      turn: data.prompt_id,
      prompt: data.prompt,
      // The last message of a failure is the error's text.
      answer: (data.hook_event_name === 'Stop' && data.last_assistant_message) || undefined,
      conversation: data.session_id,
      revises: data.stop_hook_active,
    };
  },
};

import { posix } from 'node:path';
import * as z from 'zod';
import { shellQuote } from '../../protocol/shell-quote';
import { decodeHookEvent, UsageTotals } from '../hook-events';
import { OWN_NAME, type Attachment, type Decoder, type Hooks, type Launch } from '../hooks';
import { usesOf } from '../invocation';

/** Tools are left to the screen, which spares a process for each. */
const EVENTS = ['SessionStart', 'UserPromptSubmit', 'PermissionRequest', 'Stop', 'StopFailure'];

const SUBCOMMANDS =
  /^(agents|attach|auth|config|doctor|install|mcp|plugins?|remote-control|setup-token|update|upgrade)$/;

const StatusLine = z.looseObject({ command: z.string() });
const Settings = z.looseObject({
  hooks: z.record(z.string(), z.array(z.unknown())).default({}),
  statusLine: StatusLine.optional(),
  disableAllHooks: z.boolean().optional(),
});
type Settings = z.infer<typeof Settings>;

/** What Claude gives to the command of a status line. Nothing else states the cost. */
const Status = z.object({
  cost: z.object({ total_cost_usd: z.number() }),
  context_window: z.object({ used_percentage: z.number().nullish() }).optional(),
});
/** A line of the transcript. The status line has only the tokens of the latest request. */
const Reply = z.object({
  type: z.literal('assistant'),
  message: z.object({
    id: z.string(),
    usage: z.object({
      input_tokens: z.number(),
      output_tokens: z.number(),
      cache_creation_input_tokens: z.number().nullish(),
      cache_read_input_tokens: z.number().nullish(),
    }),
  }),
});

/** The settings files that Claude reads, the strongest first. It judges a broken one itself. */
function settingsFiles(launch: Launch): Settings[] {
  const { args, env, cwd } = launch;
  const paths = {
    local: '.claude/settings.local.json',
    project: '.claude/settings.json',
    user: `${env.CLAUDE_CONFIG_DIR || `${env.HOME}/.claude`}/settings.json`,
  };
  const sources = usesOf(args, '--setting-sources')
    .at(-1)
    ?.value.split(/\s*,\s*/);
  return Object.entries(paths).flatMap(([source, path]) => {
    if (sources?.includes(source) === false) return [];
    try {
      return Settings.parse(JSON.parse(launch.read(posix.resolve(cwd, path)) ?? '{}'));
    } catch {
      return [];
    }
  });
}

/** There is one status line, so ours passes its input on to the person's own, and shows that. */
function statusLineFor(hook: string, own: Settings['statusLine']): Settings['statusLine'] {
  if (!own) return { type: 'command', command: hook };
  const feed = `printf '%s\\n' "$agents_status" |`;
  const command = `agents_status=$(cat); ${feed} ${hook}; ${feed} eval ${shellQuote(own.command)}`;
  return { ...own, command };
}

/** Claude takes only its last `--settings`, so the user's own are merged into ours. */
function withHooks(launch: Launch, command: string): Required<Pick<Attachment, 'args' | 'files'>> {
  const { args, cwd, folder } = launch;
  const own = usesOf(args, '--settings').at(-1);
  const source = own?.value.trim() ?? '{}';
  const isText = source.startsWith('{');
  const text = isText ? source : launch.read(posix.resolve(cwd, source));
  if (text === undefined) throw new Error(`there is no settings file ${source}`);
  const settings = Settings.parse(JSON.parse(text));
  const layers = [settings, ...settingsFiles(launch)];
  if (layers.find((it) => it.disableAllHooks !== undefined)?.disableAllHooks)
    throw new Error('its settings have disableAllHooks');
  const statusLine = layers.find((it) => it.statusLine)?.statusLine;
  settings.statusLine = statusLineFor(command, statusLine);
  for (const event of EVENTS) {
    (settings.hooks[event] ??= []).push({ hooks: [{ type: 'command', command }] });
  }
  const merged = JSON.stringify(settings);
  // A file may hold keys, which have no place on a command line.
  const inline = isText && !statusLine;
  const option = ['--settings', inline ? merged : posix.join(folder, 'settings.json')];
  return {
    args: args.toSpliced(own?.from ?? 0, own ? own.to - own.from : 0, ...option),
    files: inline ? {} : { 'settings.json': merged },
  };
}

function decoder(): Decoder {
  let totals = new UsageTotals();
  let transcript: string | undefined;
  return (payload) => {
    const status = Status.safeParse(payload).data;
    if (status) {
      const contextPercent = status.context_window?.used_percentage ?? null;
      return { event: 'session', usage: { costUsd: status.cost.total_cost_usd, contextPercent } };
    }
    const message = Reply.safeParse(payload).data?.message;
    if (message) {
      const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens } = message.usage;
      const cached = (cache_creation_input_tokens ?? 0) + (cache_read_input_tokens ?? 0);
      const spent = {
        inputTokens: input_tokens + cached,
        outputTokens: message.usage.output_tokens,
      };
      return { event: 'session', usage: totals.add(message.id, spent) };
    }
    const report = decodeHookEvent(payload);
    if (report?.transcript && report.transcript !== transcript) totals = new UsageTotals();
    transcript = report?.transcript ?? transcript;
    return report;
  };
}

export const claudeHooks: Hooks = {
  attach(launch) {
    const { hook, mcp } = launch;
    if (SUBCOMMANDS.test(launch.args[0] ?? '')) return undefined;
    const bare = launch.args.find((arg) => /^--(bare|safe-mode)$/.test(arg));
    if (bare && hook) throw new Error(`${bare} turns them off`);
    const { args, files } = hook ? withHooks(launch, hook) : { args: launch.args, files: {} };
    // Otherwise the model is given only the names of the tools, and has to search for them.
    const mcpServers = { [OWN_NAME]: { ...mcp, alwaysLoad: true } };
    // In two words, this option would also swallow an initial prompt.
    const server = `--mcp-config=${JSON.stringify({ mcpServers })}`;
    return { args: mcp ? [server, ...args] : args, files };
  },
  decoder,
  transcriptLines: /"usage":/,
};

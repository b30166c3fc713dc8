// Gemini has no flag for hooks. It gets a view of its home folder with one more extension in it,
// whose hooks, unlike those of settings.json, also run in a folder that is not trusted.
import { posix } from 'node:path';
import * as z from 'zod';
import { toolQuestion, UsageTotals } from '../hook-events';
import {
  MCP_TIMEOUT_MS,
  OWN_NAME,
  type Decoder,
  type Hooks,
  type Launch,
  type Report,
} from '../hooks';
import { usesOf } from '../invocation';

const EVENTS: Record<string, Report['event']> = {
  SessionStart: 'session',
  BeforeAgent: 'start',
  Notification: 'session',
  AfterAgent: 'stop',
};

const SUBCOMMANDS = /^(extensions?|hooks?|mcp|skills?)$/;
const OURS = /^AGENTS_(NAME|INSTANCE|SOCKET|HOME|STATE_DIR|CONFIG_DIR)$/;
const EXTENSION = `.gemini/extensions/${OWN_NAME}-launch`;

/** Gemini signs out by deleting such a file, and saves by renaming. Either would undo a link. */
const SIGN_IN = [
  { file: '.gemini/oauth_creds.json' },
  { file: '.gemini/google_accounts.json' },
  { file: '.gemini/gemini-credentials.json' },
  { file: '.gemini/mcp-oauth-tokens.json' },
  { file: '.gemini/a2a-oauth-tokens.json' },
  { file: '.gemini/settings.json', part: '(?<="selectedType"\\s*:\\s*")[^"]*' },
];

/** What Gemini reports as the response of a turn that had none, as after an API error. */
const NO_RESPONSE = '[no response text]';

const Payload = z.object({
  hook_event_name: z.string(),
  session_id: z.string().optional(),
  prompt: z.string().optional(),
  prompt_response: z.string().optional(),
  stop_hook_active: z.boolean().optional(),
  transcript_path: z.string().optional(),
  cwd: z.string().optional(),
  timestamp: z.string().optional(),
  details: z.looseObject({ type: z.string().optional(), title: z.string().optional() }).optional(),
});
const Line = z.object({
  id: z.string(),
  type: z.enum(['gemini', 'error']),
  timestamp: z.string(),
  content: z.unknown(),
  tokens: z
    .object({ input: z.number(), output: z.number(), thoughts: z.number().default(0) })
    .nullish(),
});

/** Gemini's sandbox sees its home folder, but neither the targets of our links nor the broker. */
function isSandboxed(launch: Launch, home: string): boolean {
  const settings = [home, launch.cwd].map((it) => launch.read(`${it}/.gemini/settings.json`));
  return (
    launch.args.some((arg) => /^(-s|--sandbox(=true)?)$/.test(arg)) ||
    !/^(|0|false)$/.test(launch.env.GEMINI_SANDBOX ?? '') ||
    settings.some((text) => /"sandbox"\s*:\s*(true|["{])/.test(text ?? ''))
  );
}

function questionOf({ details }: z.infer<typeof Payload>): string | undefined {
  if (!details) return undefined;
  // An edit also comes with the whole file, before and after.
  const fields = Object.entries(details).filter(
    ([name]) => !/^(type|title|\w+Content)$/.test(name),
  );
  // A question to the person comes with only a title, and the screen says more.
  if (fields.length === 0) return undefined;
  return toolQuestion(details.title ?? 'A tool', Object.fromEntries(fields));
}

/** No hook tells an API error from an empty answer, or counts tokens. The transcript does both. */
function decoder(): Decoder {
  let totals = new UsageTotals();
  let transcript: string | undefined;
  let turn: { prompt?: string; since: string; failed?: boolean } | undefined;

  function fromLine({
    id,
    type,
    timestamp,
    content,
    tokens,
  }: z.infer<typeof Line>): Report | undefined {
    if (tokens) {
      const spent = { inputTokens: tokens.input, outputTokens: tokens.output + tokens.thoughts };
      return { event: 'session', usage: totals.add(id, spent) };
    }
    const reason = typeof content === 'string' && /^\[(API Error.*)\]/s.exec(content)?.[1];
    if (type !== 'error' || !reason || !turn || timestamp < turn.since) return undefined;
    turn.failed = true;
    return { event: 'failed', prompt: turn.prompt, reason };
  }

  return (payload) => {
    const line = Line.safeParse(payload).data;
    if (line) return fromLine(line);
    const { data } = Payload.safeParse(payload);
    const event = data && EVENTS[data.hook_event_name];
    if (!event || (event === 'stop' && turn?.failed)) return undefined;
    if (event === 'start') turn = { prompt: data.prompt, since: data.timestamp ?? '' };
    if (data.transcript_path !== transcript) totals = new UsageTotals();
    transcript = data.transcript_path;
    return {
      event,
      prompt: data.prompt,
      answer: data.prompt_response === NO_RESPONSE ? undefined : data.prompt_response,
      question: questionOf(data),
      conversation: data.session_id,
      cwd: data.cwd,
      revises: data.stop_hook_active,
      transcript,
    };
  };
}

export const geminiHooks: Hooks = {
  attach(launch) {
    const { args, env, cwd, folder, hook, mcp } = launch;
    const home = posix.resolve(cwd, env.GEMINI_CLI_HOME || env.HOME || '.');
    if (SUBCOMMANDS.test(args[0] ?? '')) return undefined;
    if (isSandboxed(launch, home)) throw new Error('its sandbox cannot reach the broker');
    if (
      usesOf(args, '-e', '--extensions').length > 0 &&
      !args.join().includes(posix.basename(EXTENSION))
    )
      throw new Error(`--extensions leaves out ${posix.basename(EXTENSION)}`);
    // In CI, Gemini passes on only the variables that are named.
    const ours = Object.fromEntries(Object.entries(env).filter(([name]) => OURS.test(name)));
    const handlers = [{ hooks: [{ name: OWN_NAME, type: 'command', command: hook, env: ours }] }];
    const hooks = Object.fromEntries(Object.keys(EVENTS).map((event) => [event, handlers]));
    const extension = {
      name: posix.basename(EXTENSION),
      version: '1.0.0',
      mcpServers: mcp && { [OWN_NAME]: { ...mcp, env: ours, timeout: MCP_TIMEOUT_MS } },
    };
    return {
      env: {
        GEMINI_CLI_HOME: folder,
        // Gemini saves this file by renaming, which would replace a link to it.
        GEMINI_CLI_TRUSTED_FOLDERS_PATH:
          env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || `${home}/.gemini/trustedFolders.json`,
      },
      files: {
        [`${EXTENSION}/gemini-extension.json`]: JSON.stringify(extension),
        ...(hook && { [`${EXTENSION}/hooks/hooks.json`]: JSON.stringify({ hooks }) }),
      },
      // Conversations are kept in these, and have to outlast the launch.
      mirror: { of: home, shared: ['.gemini/tmp', '.gemini/history'], signIn: SIGN_IN },
    };
  },
  decoder,
  transcriptLines: /"tokens":\{|"type":"error"/,
};

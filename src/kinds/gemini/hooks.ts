// Gemini has no flag for hooks. It gets a view of its home folder with one more extension in it,
// whose hooks, unlike those of settings.json, also run in a folder that is not trusted.
import { posix } from 'node:path';
import * as z from 'zod';
import { MCP_TIMEOUT_MS, OWN_NAME, type Hooks, type Launch, type Report } from '../hooks';

const EVENTS: Record<string, Report['event']> = {
  SessionStart: 'session',
  BeforeAgent: 'start',
  AfterAgent: 'stop',
};

const SUBCOMMANDS = /^(extensions?|hooks?|mcp|skills?)$/;
const OURS = /^AGENTS_(NAME|INSTANCE|SOCKET|HOME|STATE_DIR|CONFIG_DIR)$/;
const EXTENSION = `.gemini/extensions/${OWN_NAME}-launch`;

/** What Gemini reports as the response of a turn that had none, as after an API error. */
const NO_RESPONSE = '[no response text]';

const Payload = z.object({
  hook_event_name: z.string(),
  session_id: z.string().optional(),
  prompt: z.string().optional(),
  prompt_response: z.string().optional(),
  stop_hook_active: z.boolean().optional(),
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

export const geminiHooks: Hooks = {
  attach(launch) {
    const { args, env, cwd, folder, hook, mcp } = launch;
    const home = posix.resolve(cwd, env.GEMINI_CLI_HOME || env.HOME || '.');
    if (SUBCOMMANDS.test(args[0] ?? '') || isSandboxed(launch, home)) return undefined;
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
      mirror: { of: home, shared: ['.gemini/tmp', '.gemini/history'] },
    };
  },

  decoder: () => (payload) => {
    const { data } = Payload.safeParse(payload);
    const event = data && EVENTS[data.hook_event_name];
    if (!event) return undefined;
    return {
      event,
      prompt: data.prompt,
      answer: data.prompt_response === NO_RESPONSE ? undefined : data.prompt_response,
      conversation: data.session_id,
      revises: data.stop_hook_active,
    };
  },
};

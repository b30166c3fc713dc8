// Codex's own hooks raise a review dialog, so turns are reported through `notify`, which has none.
import { posix } from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { MCP_TIMEOUT_MS, OWN_NAME, type Hooks, type Launch } from '../hooks';
import { usesOf } from '../invocation';

const SUBCOMMANDS =
  /^(app|app-server|apply|cloud|completion|debug|features|login|logout|mcp|mcp-server|queue|sandbox|update)$/;

const Notify = z.object({ notify: z.array(z.string()).optional() });
const Config = Notify.extend({
  profile: z.string().optional(),
  profiles: z.record(z.string(), Notify).optional(),
});

const Payload = z.object({
  type: z.literal('agent-turn-complete'),
  'thread-id': z.string().optional(),
  'turn-id': z.string().optional(),
  /** Every prompt of the conversation so far. */
  'input-messages': z.array(z.string()).default([]),
  'last-assistant-message': z.string().nullish(),
});

/** The command that ours replaces, from the first of Codex's layers that has one. */
function ownNotify(launch: Launch): string[] {
  const { args, env, cwd } = launch;
  const home = posix.resolve(cwd, env.CODEX_HOME || `${env.HOME}/.codex`);
  const load = (path: string) => Config.parse(parse(launch.read(path) ?? ''));
  const override = usesOf(args, '-c', '--config').findLast((it) => /^\s*notify\s*=/.test(it.value));
  const user = load(`${home}/config.toml`);
  const profile = usesOf(args, '-p', '--profile').at(-1)?.value ?? user.profile;
  const layers = [
    Notify.parse(parse(override?.value ?? '')),
    ...(profile ? [load(`${home}/${profile}.config.toml`), user.profiles?.[profile]] : []),
    user,
    load('/etc/codex/config.toml'),
  ];
  return layers.find((layer) => layer?.notify)?.notify ?? [];
}

function overridesFor(launch: Launch): Record<string, unknown> {
  const { hook, mcp, env } = launch;
  // The event is the last argument. Any before it are the user's own command.
  const script = `for event; do :; done; printf %s "$event" | ${hook}; [ $# = 1 ] || exec "$@"`;
  const server = `mcp_servers.${OWN_NAME}`;
  return {
    ...(hook && { notify: ['/bin/sh', '-c', script, OWN_NAME, ...ownNotify(launch)] }),
    ...(mcp && {
      [`${server}.command`]: mcp.command,
      [`${server}.args`]: mcp.args,
      // A server sees only the variables listed, and the agents that it spawns need their keys.
      [`${server}.env_vars`]: Object.keys(env),
      [`${server}.tool_timeout_sec`]: MCP_TIMEOUT_MS / 1000,
    }),
  };
}

/** The hidden request for a title quotes the prompt in one of its own, and is answered in JSON. */
function asksForTitle(prompts: string[], answer: string): boolean {
  return (
    prompts.length === 1 &&
    (/^Generate a .* title .*\n\nUser prompt:\n/.test(prompts[0] ?? '') ||
      (/\n.*prompt:\n/i.test(prompts[0] ?? '') && /^\s*\{\s*"title"\s*:/.test(answer)))
  );
}

export const codexHooks: Hooks = {
  attach(launch) {
    const { args } = launch;
    if (SUBCOMMANDS.test(args[0] ?? '')) return undefined;
    const overrides = Object.entries(overridesFor(launch)).flatMap(([key, value]) => [
      '-c',
      // These JSON values are TOML too.
      `${key}=${JSON.stringify(value)}`,
    ]);
    // Beside the user's own, since those after a subcommand may replace those before it.
    const at = usesOf(args, '-c', '--config').at(-1)?.to ?? 0;
    return { args: args.toSpliced(at, 0, ...overrides) };
  },

  decoder: () => (payload) => {
    const { data } = Payload.safeParse(payload);
    if (!data) return undefined;
    const answer = data['last-assistant-message'] ?? undefined;
    if (asksForTitle(data['input-messages'], answer ?? '')) return undefined;
    return {
      event: 'stop',
      turn: data['turn-id'],
      prompt: data['input-messages'].at(-1),
      answer,
      conversation: data['thread-id'],
      unproven: true,
    };
  },
};

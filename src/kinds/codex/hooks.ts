// Turns are reported through Codex's own hooks, if this version will trust them for one launch
// without a dialog. Otherwise they are reported through `notify`, which gives only their ends.
import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { MCP_TIMEOUT_MS, OWN_NAME, type Hooks, type Launch } from '../hooks';
import { usesOf } from '../invocation';
import { codexDecoder, TRANSCRIPT_LINES } from './events';

const SUBCOMMANDS =
  /^(app|app-server|apply|cloud|completion|debug|features|login|logout|mcp|mcp-server|queue|sandbox|update)$/;

/** No hook follows a failure, and that of an interrupt has one second. The transcript tells both. */
const EVENTS = {
  UserPromptSubmit: 'user_prompt_submit',
  PermissionRequest: 'permission_request',
  Stop: 'stop',
};
/** The same for every launch, so that one look tells whether it is trusted. Any shell can run it. */
const HOOK = `exec /bin/sh -c 'eval "$AGENTS_HOOK"'`;
const HOOK_TIMEOUT_S = 600;

const Layer = z.object({
  notify: z.array(z.string()).optional(),
  features: z.record(z.string(), z.unknown()).optional(),
});
const Config = Layer.extend({
  profile: z.string().optional(),
  profiles: z.record(z.string(), Layer).optional(),
});

/** The user's configuration, the strongest layer first. */
function layersOf(launch: Launch): z.infer<typeof Layer>[] {
  const { args, env, cwd } = launch;
  const home = posix.resolve(cwd, env.CODEX_HOME || `${env.HOME}/.codex`);
  const load = (path: string) => Config.parse(parse(launch.read(path) ?? ''));
  const overrides = usesOf(args, '-c', '--config')
    .filter(({ value }) => /^\s*(notify|features(\.\w*hooks)?)\s*=/.test(value))
    .map(({ value }) => Layer.parse(parse(value)));
  const user = load(`${home}/config.toml`);
  const profile = usesOf(args, '-p', '--profile').at(-1)?.value ?? user.profile;
  return [
    ...overrides.toReversed(),
    ...(profile ? [load(`${home}/${profile}.config.toml`), user.profiles?.[profile] ?? {}] : []),
    user,
    load('/etc/codex/config.toml'),
  ];
}

/** Codex trusts a hook by the hash of its definition, with the keys in order. */
function hookOverrides(): string[] {
  const handler = { async: false, command: HOOK, timeout: HOOK_TIMEOUT_S, type: 'command' };
  const trusted = Object.values(EVENTS).map((event_name) => {
    const hash = createHash('sha256').update(JSON.stringify({ event_name, hooks: [handler] }));
    const key = `/<session-flags>/config.toml:${event_name}:0:0`;
    return `"${key}"={trusted_hash="sha256:${hash.digest('hex')}"}`;
  });
  const group = `[{hooks=[{type="command",command=${JSON.stringify(HOOK)},timeout=${HOOK_TIMEOUT_S}}]}]`;
  const hooks = Object.keys(EVENTS).map((event) => `hooks.${event}=${group}`);
  return [...hooks, `hooks.state={${trusted.join(',')}}`].flatMap((it) => ['-c', it]);
}

async function takesHooks(launch: Launch): Promise<boolean> {
  const { args } = launch;
  const switches = layersOf(launch).map(({ features }) => features?.hooks ?? features?.codex_hooks);
  const areOff =
    switches.find((on) => on !== undefined) === false ||
    usesOf(args, '--disable').some(({ value }) => value.endsWith('hooks'));
  // Ours would replace hooks that the user gives in the same way.
  const hasOwn = usesOf(args, '-c', '--config').some(({ value }) => /^\s*hooks\b/.test(value));
  if (areOff || hasOwn) return false;
  const requests = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: OWN_NAME, version: '1' } } },
    { method: 'initialized' },
    { id: 2, method: 'hooks/list', params: { cwds: [] } },
  ];
  const listed = await launch.ask({
    args: [...hookOverrides(), 'app-server'],
    input: requests.map((request) => `${JSON.stringify(request)}\n`).join(''),
    until: /"id":2\b.*\n|^[^{\n]/m,
    scratchVariable: 'CODEX_HOME',
  });
  const trusted = listed.match(/"enabled":true,[^{}]*"trustStatus":"trusted"/g) ?? [];
  return trusted.length >= Object.keys(EVENTS).length;
}

/** With `hook`, our `notify` takes the place of the user's, and then runs it. */
function overridesFor(launch: Launch, hook: string | undefined): string[] {
  const { mcp, env } = launch;
  // The event is the last argument. Any before it are the user's own command.
  const script = `for event; do :; done; printf %s "$event" | ${hook}; [ $# = 1 ] || exec "$@"`;
  const server = `mcp_servers.${OWN_NAME}`;
  const own = () => layersOf(launch).find((layer) => layer.notify)?.notify ?? [];
  const values = {
    ...(hook && { notify: ['/bin/sh', '-c', script, OWN_NAME, ...own()] }),
    ...(mcp && {
      [`${server}.command`]: mcp.command,
      [`${server}.args`]: mcp.args,
      // A server sees only the variables listed, and the agents that it spawns need their keys.
      [`${server}.env_vars`]: Object.keys(env),
      [`${server}.tool_timeout_sec`]: MCP_TIMEOUT_MS / 1000,
    }),
  };
  // These JSON values are TOML too.
  return Object.entries(values).flatMap(([key, value]) => [
    '-c',
    `${key}=${JSON.stringify(value)}`,
  ]);
}

export const codexHooks: Hooks = {
  async attach(launch) {
    const { args, hook } = launch;
    if (SUBCOMMANDS.test(args[0] ?? '')) return undefined;
    if (hook && usesOf(args, '--remote').length > 0)
      throw new Error('its turns run on another server');
    const hooked = hook !== undefined && (await takesHooks(launch));
    const overrides = hooked
      ? [...hookOverrides(), ...overridesFor(launch, undefined)]
      : overridesFor(launch, hook);
    // Beside the user's own, since those after a subcommand may replace those before it.
    const at = usesOf(args, '-c', '--config').at(-1)?.to ?? 0;
    return {
      args: args.toSpliced(at, 0, ...overrides),
      env: hooked ? { AGENTS_HOOK: hook } : undefined,
    };
  },
  decoder: codexDecoder,
  transcriptLines: TRANSCRIPT_LINES,
};

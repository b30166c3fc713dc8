// OpenCode 1 and 2 share a command's name and little else. In the first, a plugin makes it wait for a
// package install, so its event stream is followed. The second has no stream of its own to offer,
// and loads a plugin at once.
import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { MCP_TIMEOUT_MS, OWN_NAME, type Attachment, type Hooks, type Launch } from '../hooks';
import { usesOf } from '../invocation';
import { OpenCodeEvents } from './events';
import { decodePluginEvent, pluginFiles } from './plugin';

const SUBCOMMANDS =
  /^(acp|agent|api|attach|auth|completion|db|debug|export|github|import|mcp|mini|models|pair|plugin|pr|providers|reload|run|serve|service|session|stats|uninstall|update|upgrade|web)$/;

const Config = z.looseObject({
  mcp: z.looseObject({}).optional(),
  plugin: z.array(z.unknown()).optional(),
});
type Config = z.infer<typeof Config>;

/** The names that a fork of OpenCode 1 changes. */
export interface Brand {
  /** What its variables start with, such as `OPENCODE`. */
  prefix: string;
  /** The user that its server expects. */
  user: string;
}

const OPENCODE: Brand = { prefix: 'OPENCODE', user: 'opencode' };

async function withServer(launch: Launch, { prefix, user }: Brand): Promise<Attachment> {
  const { args, env } = launch;
  const passwordVariable = `${prefix}_SERVER_PASSWORD`;
  const events = (port: number, password?: string) => ({
    port,
    path: '/event',
    missed: ['/session/{id}/message?limit=8', '/session/{id}'],
    auth: password && `${env[`${prefix}_SERVER_USERNAME`] || user}:${password}`,
  });
  // A server that the user asked for stays as they set it up.
  const own = Number(usesOf(args, '--port').at(-1)?.value);
  if (own > 0) return { events: events(own, env[passwordVariable]) };
  if (args.some((arg) => /^--(port|hostname|mdns)\b/.test(arg))) {
    throw new Error('its own server has no fixed --port');
  }

  const port = await launch.freePort();
  const password = randomBytes(24).toString('base64url');
  return {
    args: ['--hostname', '127.0.0.1', '--port', String(port), ...args],
    env: { [passwordVariable]: password },
    events: events(port, password),
  };
}

/** Adds the MCP server, a plugin and a model to the configuration that comes through the environment. */
function configured(
  { env, mcp }: Launch,
  { prefix }: Brand,
  { plugin, model }: { plugin?: string; model?: string } = {},
): Attachment['env'] {
  if (!mcp && !plugin && !model) return {};
  const variable = `${prefix}_CONFIG_CONTENT`;
  const config: Config = Config.parse(JSON.parse(env[variable] || '{}'));
  if (model) config.model = model;
  if (plugin) config.plugin = [...(config.plugin ?? []), plugin];
  if (mcp) {
    const server = { type: 'local', command: [mcp.command, ...mcp.args], timeout: MCP_TIMEOUT_MS };
    config.mcp = { ...config.mcp, [OWN_NAME]: server };
  }
  return { [variable]: JSON.stringify(config) };
}

async function attachFirst(launch: Launch, brand: Brand): Promise<Attachment | undefined> {
  if (SUBCOMMANDS.test(launch.args[0] ?? '')) return undefined;
  const attachment = launch.hook ? await withServer(launch, brand) : {};
  return { ...attachment, env: { ...attachment.env, ...configured(launch, brand) } };
}

/** The shared service would have the environment of whoever started it, and outlive a `kill`. */
function attachSecond(launch: Launch): Attachment {
  const { hook, folder } = launch;
  // It has no such flag, and those who start an agent by its kind cannot know which version this is.
  const model = usesOf(launch.args, '--model').at(-1);
  const args = model ? launch.args.toSpliced(model.from, model.to - model.from) : launch.args;
  if (usesOf(args, '--server').length > 0) throw new Error('its turns run on another server');
  return {
    args: args.includes('--standalone') ? args : ['--standalone', ...args],
    env: configured(launch, OPENCODE, { plugin: hook && folder, model: model?.value }),
    files: hook ? pluginFiles(hook) : {},
  };
}

/** For OpenCode 1 under another name. */
export function hooksOfFork(brand: Brand): Hooks {
  return {
    attach: (launch) => attachFirst(launch, brand),
    decoder() {
      const events = new OpenCodeEvents();
      return (payload) => decodePluginEvent(payload) ?? events.decode(payload);
    },
  };
}

export const opencodeHooks: Hooks = {
  ...hooksOfFork(OPENCODE),
  async attach(launch) {
    if (SUBCOMMANDS.test(launch.args[0] ?? '')) return undefined;
    const version = await launch.ask({ args: ['--version'], until: /\n/ });
    const major = Number(/(\d+)\.\d+\.\d+/.exec(version)?.[1]);
    return major >= 2 ? attachSecond(launch) : attachFirst(launch, OPENCODE);
  },
};

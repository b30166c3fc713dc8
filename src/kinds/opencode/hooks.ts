// A plugin makes OpenCode wait for a package install, so its own event stream is used in its place.
import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { MCP_TIMEOUT_MS, OWN_NAME, type Attachment, type Hooks, type Launch } from '../hooks';
import { usesOf } from '../invocation';
import { OpenCodeEvents } from './events';

const SUBCOMMANDS =
  /^(acp|agent|attach|auth|completion|db|debug|export|github|import|mcp|models|plugin|pr|providers|run|serve|session|stats|uninstall|upgrade|web)$/;

const Config = z.looseObject({ mcp: z.looseObject({}).optional() });

async function withServer(launch: Launch): Promise<Attachment> {
  const { args, env } = launch;
  const events = (port: number, password?: string) => ({
    port,
    path: '/event',
    auth: password && `${env.OPENCODE_SERVER_USERNAME || 'opencode'}:${password}`,
  });
  // A server that the user asked for stays as they set it up.
  const own = Number(usesOf(args, '--port').at(-1)?.value);
  if (own > 0) return { events: events(own, env.OPENCODE_SERVER_PASSWORD) };
  if (args.some((arg) => /^--(port|hostname|mdns)\b/.test(arg))) return {};

  const port = await launch.freePort();
  const password = randomBytes(24).toString('base64url');
  return {
    args: ['--hostname', '127.0.0.1', '--port', String(port), ...args],
    env: { OPENCODE_SERVER_PASSWORD: password },
    events: events(port, password),
  };
}

export const opencodeHooks: Hooks = {
  async attach(launch) {
    const { args, env, hook, mcp } = launch;
    if (SUBCOMMANDS.test(args[0] ?? '')) return undefined;
    const attachment = hook ? await withServer(launch) : {};
    if (!mcp) return attachment;
    const config = Config.parse(JSON.parse(env.OPENCODE_CONFIG_CONTENT || '{}'));
    const server = { type: 'local', command: [mcp.command, ...mcp.args], timeout: MCP_TIMEOUT_MS };
    const content = JSON.stringify({ ...config, mcp: { ...config.mcp, [OWN_NAME]: server } });
    return { ...attachment, env: { ...attachment.env, OPENCODE_CONFIG_CONTENT: content } };
  },

  decoder() {
    const events = new OpenCodeEvents();
    return (payload) => events.decode(payload);
  },
};

// Qwen Code has no flag for hooks, but a variable names the lowest layer of its settings.
import { posix } from 'node:path';
import * as z from 'zod';
import { decodeHookEvent } from '../hook-events';
import { MCP_TIMEOUT_MS, OWN_NAME, type Hooks } from '../hooks';

const EVENTS = ['SessionStart', 'UserPromptSubmit', 'PermissionRequest', 'Stop', 'StopFailure'];
const SUBCOMMANDS =
  /^(auth|board|channel|extensions|hooks|mcp|review|sandbox|serve|sessions|update)$/;
const SYSTEM_DEFAULTS =
  process.platform === 'darwin'
    ? '/Library/Application Support/QwenCode/system-defaults.json'
    : '/etc/qwen-code/system-defaults.json';

/** What it reports as the answer of a turn that had none. */
const NO_RESPONSE = '[no response text]';

const Settings = z.looseObject({
  hooks: z.record(z.string(), z.unknown()).default({}),
  mcpServers: z.looseObject({}).optional(),
});
const Context = z.object({ context_usage: z.number() });

export const qwenHooks: Hooks = {
  attach(launch) {
    const { args, env, cwd, folder, hook, mcp } = launch;
    if (SUBCOMMANDS.test(args[0] ?? '')) return undefined;
    const off = args.find((arg) => /^(--bare|--safe-mode|-s|--sandbox)$/.test(arg));
    if (off) throw new Error(`${off} turns them off`);
    const own = posix.resolve(cwd, env.QWEN_CODE_SYSTEM_DEFAULTS_PATH || SYSTEM_DEFAULTS);
    const settings = Settings.parse(JSON.parse(launch.read(own) ?? '{}'));
    const ours = { hooks: [{ type: 'command', command: hook }] };
    for (const event of hook ? EVENTS : [])
      settings.hooks[event] = [settings.hooks[event] ?? [], ours].flat();
    const server = { ...mcp, timeout: MCP_TIMEOUT_MS };
    if (mcp) settings.mcpServers = { ...settings.mcpServers, [OWN_NAME]: server };
    return {
      env: { QWEN_CODE_SYSTEM_DEFAULTS_PATH: posix.join(folder, 'settings.json') },
      files: { 'settings.json': JSON.stringify(settings) },
    };
  },

  // `StopFailure` has to outlive it.
  reportsIndirectly: true,

  decoder: () => (payload) => {
    const report = decodeHookEvent(payload);
    const used = Context.safeParse(payload).data?.context_usage;
    const usage = used === undefined ? undefined : { contextPercent: Math.min(100, used * 100) };
    const answer = report?.answer === NO_RESPONSE ? undefined : report?.answer;
    return report && { ...report, answer, usage, transcript: undefined };
  },
};

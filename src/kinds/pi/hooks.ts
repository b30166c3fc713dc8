// Pi has extensions in place of hooks. Ours passes on each of its events as a report.
import { posix } from 'node:path';
import * as z from 'zod';
import { MCP_TIMEOUT_MS, OWN_NAME, type Hooks, type Launch } from '../hooks';

const SUBCOMMANDS = /^(install|remove|uninstall|update|list|config|auth|mcp)$/;

const Event = z.object({
  event: z.enum(['session', 'start', 'stop', 'failed']),
  conversation: z.string().optional(),
  turn: z.string().optional(),
  prompt: z.string().optional(),
  answer: z.string().optional(),
  reason: z.string().optional(),
  usage: z.object({ contextPercent: z.number().nullable() }).optional(),
});

/** Pi waits for each handler, which keeps the events in order. */
const REPORTING = `
  let turn, reply;
  const report = (context, facts) => new Promise((resolve) => {
    const child = spawn('/bin/sh', ['-c', hook], { stdio: ['pipe', 'ignore', 'ignore'] });
    child.on('error', resolve).on('close', resolve);
    const conversation = context.sessionManager.getSessionId();
    const usage = { contextPercent: context.getContextUsage()?.percent ?? null };
    child.stdin.on('error', () => {}).end(JSON.stringify({ conversation, usage, ...facts }));
  });
  pi.on('session_start', (_, context) => report(context, { event: 'session' }));
  pi.on('before_agent_start', ({ prompt }, context) => {
    turn = crypto.randomUUID();
    reply = undefined;
    return report(context, { event: 'start', turn, prompt });
  });
  pi.on('agent_end', ({ messages }) => {
    reply = messages.findLast(({ role }) => role === 'assistant');
  });
  // Retries and compaction come between the end and this.
  pi.on('agent_settled', ({ aborted }, context) => {
    if (reply?.stopReason === 'error' && !aborted)
      return report(context, { event: 'failed', turn, reason: reply.errorMessage });
    const parts = aborted ? [] : (reply?.content ?? []).flatMap((part) => part.text ?? []);
    return report(context, { event: 'stop', turn, answer: parts.join('\\n') || undefined });
  });`;

function extensionFor({ hook, mcp }: Launch): string {
  const server = { ...mcp, exposure: 'direct', timeout: MCP_TIMEOUT_MS / 1000 };
  return `import { spawn } from 'node:child_process';
const hook = ${JSON.stringify(hook)};
export default (pi) => {
  ${mcp ? `pi.registerMcpServer('${OWN_NAME}', ${JSON.stringify(server)});` : ''}
  ${hook ? REPORTING : ''}
};`;
}

export const piHooks: Hooks = {
  attach(launch) {
    const { args, folder } = launch;
    if (SUBCOMMANDS.test(args[0] ?? '')) return undefined;
    const file = `${OWN_NAME}.js`;
    return {
      args: ['--extension', posix.join(folder, file), ...args],
      files: { [file]: extensionFor(launch) },
    };
  },
  decoder: () => (payload) => Event.safeParse(payload).data,
};

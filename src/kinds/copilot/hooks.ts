// Copilot's hooks come from a plugin. They say when a turn starts, and its transcript how it ends.
import { posix } from 'node:path';
import * as z from 'zod';
import { shellQuote } from '../../protocol/shell-quote';
import { MCP_TIMEOUT_MS, OWN_NAME, type Decoded, type Decoder, type Hooks } from '../hooks';

/** All but the first only have the transcript read, which may not have existed at the prompt. */
const EVENTS = ['userPromptSubmitted', 'agentStop', 'errorOccurred', 'notification'];

/** Only a subagent's events have one. */
const agentId = z.null().optional();

const Prompt = z.object({
  home: z.string(),
  event: z.object({ sessionId: z.string(), timestamp: z.number(), prompt: z.string(), agentId }),
});

const line = <T extends string, D extends z.ZodRawShape>(type: T, data: D) =>
  z.object({ type: z.literal(type), timestamp: z.string(), agentId, data: z.object(data) });
const Line = z.discriminatedUnion('type', [
  line('assistant.message', {
    content: z.string(),
    toolRequests: z.array(z.unknown()).max(0).optional(),
    parentToolCallId: z.null().optional(),
  }),
  line('session.error', { message: z.string() }),
  line('abort', {}),
  line('permission.requested', { permissionRequest: z.object({ fullCommandText: z.string() }) }),
]);

function reportOf(line: z.infer<typeof Line>): Decoded {
  switch (line.type) {
    case 'assistant.message':
      // Autopilot, or a hook of the user's, may carry the turn on to a later answer.
      return { event: 'stop', answer: line.data.content || undefined, revises: true };
    case 'session.error':
      return { event: 'failed', reason: line.data.message };
    case 'abort':
      return { event: 'stop' };
    case 'permission.requested':
      return { event: 'session', question: line.data.permissionRequest.fullCommandText };
  }
}

function decoder(): Decoder {
  /** Also the turn's id. A resumed transcript starts with the lines of earlier turns. */
  let promptedAt = Infinity;
  return (payload) => {
    const prompted = Prompt.safeParse(payload).data;
    if (prompted) {
      const { sessionId: conversation, timestamp, prompt } = prompted.event;
      const transcript = posix.join(prompted.home, 'session-state', conversation, 'events.jsonl');
      promptedAt = timestamp;
      return { event: 'start', turn: String(promptedAt), prompt, conversation, transcript };
    }
    const line = Line.safeParse(payload).data;
    if (!line || Date.parse(line.timestamp) < promptedAt) return undefined;
    return { ...reportOf(line), turn: String(promptedAt) };
  };
}

export const copilotHooks: Hooks = {
  attach({ args, env, cwd, folder, hook, mcp }) {
    // It takes no prompt as a word, so that is a subcommand: perhaps of AWS's program of this name.
    if (/^[^-]/.test(args[0] ?? '')) return undefined;
    // The event of a prompt does not say where the transcript is.
    const home = posix.resolve(cwd, env.COPILOT_HOME || `${env.HOME}/.copilot`);
    const head = shellQuote(`{"home":${JSON.stringify(home)},"event":`);
    const handlers = [{ type: 'command', bash: `{ printf %s ${head}; cat; echo '}'; } | ${hook}` }];
    const hooks = Object.fromEntries(EVENTS.map((event) => [event, handlers]));
    const server = { type: 'local', ...mcp, tools: ['*'], timeout: MCP_TIMEOUT_MS };
    const servers = JSON.stringify({ mcpServers: { [OWN_NAME]: server } });
    return {
      args: [
        ...(hook ? ['--plugin-dir', folder] : []),
        ...(mcp ? ['--additional-mcp-config', servers] : []),
        ...args,
      ],
      files: {
        'plugin.json': JSON.stringify({ name: OWN_NAME, hooks: 'hooks.json' }),
        'hooks.json': JSON.stringify({ version: 1, hooks }),
      },
    };
  },
  decoder,
  transcriptLines: /"type":"(assistant\.message|session\.error|abort|permission\.requested)"/,
};

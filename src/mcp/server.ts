import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type * as mcp from '@modelcontextprotocol/sdk/types.js';
import { Fleet } from '../client/fleet';
import { withSuggestion } from '../client/names';
import { senderName } from '../client/send-message';
import { findHome } from '../config/home';
import { OWN_NAME } from '../kinds/hooks';
import { AgentsError, messageOf } from '../protocol/errors';
import { VERSION } from '../protocol/version';
import type { Tool } from './tool';
import { getAgentDiff } from './tools/get-agent-diff';
import { getAgentResult, getHistory, listAgents, readAgent } from './tools/look';
import { cancelMessage, continueMessages, sendToAgent } from './tools/messages';
import { spawnAgentTool } from './tools/spawn-agent';
import { waitForAgent, waitForAnyAgent } from './tools/wait';

const TOOLS = [
  listAgents,
  spawnAgentTool,
  sendToAgent,
  waitForAgent,
  getAgentResult,
  readAgent,
  getAgentDiff,
  cancelMessage,
  waitForAnyAgent,
  getHistory,
  continueMessages,
];

/** Agents have tools for their own subagents under the same names. */
const INSTRUCTIONS =
  'These tools direct the coding agents in the panes of the "agents" multiplexer. They are separate ' +
  'programs that a person also works with, and not your subagents. A message that starts with ' +
  '"[from NAME]" was sent by one of them, which can read your final answer to it.';

/** A client may give up on a call that it has not heard of for a while. */
const PROGRESS_MS = 1000;
/** A script may close our input straight after its last request, and still want the reply. */
const LAST_REPLIES_MS = 3000;

const MAX_REMEMBERED_IDS = 10_000;

type Request = RequestHandlerExtra<mcp.ServerRequest, mcp.ServerNotification>;

/** Serves the tools on stdio, until the input ends. */
export async function serve({ allowShell = false }): Promise<void> {
  const server = new McpServer(
    { name: OWN_NAME, version: VERSION },
    { instructions: INSTRUCTIONS },
  );

  const sent = new Set<string>();

  async function run(tool: Tool, input: Record<string, unknown>, signal: AbortSignal) {
    for (const id of sent) if (sent.size > MAX_REMEMBERED_IDS) sent.delete(id);
    // Opened for each call, since hosts and the broker come and go while an agent lives.
    const fleet = await Fleet.open(findHome());
    const sender = async () =>
      (await senderName(fleet)) ?? (server.server.getClientVersion()?.name || 'mcp');
    try {
      return await tool.run(input, { fleet, signal, allowShell, sender, sent });
    } catch (error) {
      throw await withSuggestion(fleet, error);
    } finally {
      fleet.close();
    }
  }

  for (const tool of TOOLS) {
    const { name, description, input: inputSchema, readOnly: readOnlyHint = false } = tool;
    server.registerTool(
      name,
      { description, inputSchema, annotations: { readOnlyHint } },
      (input, request) =>
        withProgress(request, run(tool, input, request.signal)).then(success, failure),
    );
  }
  await server.connect(new StdioServerTransport());
  process.stdin.once('end', () => setTimeout(() => void server.close(), LAST_REPLIES_MS).unref());
}

function withProgress<T>({ _meta, sendNotification }: Request, work: Promise<T>): Promise<T> {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return work;
  let progress = 0;
  const timer = setInterval(() => {
    progress += PROGRESS_MS / 1000;
    const params = { progressToken, progress, message: `waiting for ${progress} s` };
    void sendNotification({ method: 'notifications/progress', params });
  }, PROGRESS_MS);
  return work.finally(() => clearInterval(timer));
}

function success(value: string | object): mcp.CallToolResult {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return { content: [{ type: 'text', text }] };
}

function failure(error: unknown): mcp.CallToolResult {
  const hint = error instanceof AgentsError && error.hint ? `\n${error.hint}` : '';
  return { ...success(messageOf(error) + hint), isError: true };
}

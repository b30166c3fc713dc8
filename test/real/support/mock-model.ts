import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { anthropic } from './model/anthropic';
import { NO_SUCH_TOOL, type Api, type Entry, type Output } from './model/api';
import { chatCompletions } from './model/chat-completions';
import { gemini } from './model/gemini';
import { responses } from './model/responses';

const APIS = [anthropic, responses, gemini, chatCompletions];

export interface ModelRequest {
  kind: string;
  body: object;
  /** The conversation, without what the agent adds to it by itself. */
  entries: Entry[];
  /** The latest prompt, and the results of the tools called since. */
  prompt: string;
  results: string[];
}

/** One response. `tool` is the end of a tool's name, since each agent prefixes MCP tools its own way. */
export type Step =
  { text: string } | { shell: string } | { tool: string; input: object } | { error: number };
type Script = (Step | ((request: ModelRequest) => Step | Promise<Step>))[];

const digest = (text: string) => createHash('sha256').update(text).digest('hex');
const matches = (pattern: string | RegExp, text: string) =>
  typeof pattern === 'string' ? text.includes(pattern) : pattern.test(text);

/** The unscripted answer: one word that fits a narrow pane, and that no other prompt gets. */
export function answerTo(prompt: string) {
  return `answer-${digest(prompt.trim()).slice(0, 8)}`;
}

/** A model for all four agents, on a loopback port. */
export class MockModel {
  url = '';
  /** Every request of a visible turn, retries included. */
  requests: ModelRequest[] = [];
  private received = [];
  private histories = new Set<string>();
  private scripts = [];
  private holds = [];
  private server = createServer((request, response) => {
    this.serve(request, response).catch((error) => {
      // An agent that is interrupted or ended drops its request.
      if (!request.readableAborted) throw error;
    });
  });

  async listen() {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${this.server.address().port}`;
    return this;
  }

  close() {
    this.server.close();
    this.server.closeAllConnections();
  }

  /**
   * The prompts received, exactly and in order. Each counts once however often the agent repeats
   * its history, so two conversations of one kind must not open with the same prompt.
   */
  prompts(kind?: string): string[] {
    return this.received.filter((it) => !kind || it.kind === kind).map((it) => it.text);
  }

  /** Scripts the turn of a matching prompt: a step per request, then the usual answer. */
  when(pattern: string | RegExp, ...script: Script) {
    this.scripts.unshift({ pattern, script });
  }

  /** Keeps the responses to a matching prompt back until `release`. */
  hold(pattern: string | RegExp) {
    let arrive, release;
    const reached = new Promise((resolve) => (arrive = resolve));
    const released = new Promise((resolve) => (release = resolve));
    this.holds.push({ pattern, arrive, released });
    return { reached, release };
  }

  private async serve(incoming, response) {
    const { pathname } = new URL(incoming.url, this.url);
    const api = APIS.find(({ path }) => path.test(pathname));
    if (!api || incoming.method !== 'POST') return response.writeHead(404).end();
    const body = await json(incoming);
    const side = api.sideAnswer(body);
    const step = side ? { text: side } : await this.play(this.record(api, body));

    const sendJson = (status, value) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    if ('error' in step) {
      const error = { type: 'invalid_request_error', code: step.error, message: 'Mock API error' };
      // So that an agent which heeds it soon runs out of attempts.
      response.setHeader('retry-after-ms', '10');
      return sendJson(step.error, { type: 'error', error });
    }
    const events = api.events(outputOf(step, api, body), randomUUID().replaceAll('-', ''));
    if (pathname.endsWith(':generateContent')) return sendJson(200, events[0]);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of events) {
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
    }
    response.end();
  }

  private record(api: Api, body): ModelRequest {
    const { kind } = api;
    const entries = api.entries(body);
    let history = kind;
    for (const { role, text } of entries) {
      if (role !== 'user') continue;
      history = digest(history + text.trim());
      if (!this.histories.has(history)) this.received.push({ kind, text });
      this.histories.add(history);
    }
    const last = entries.findLastIndex(({ role }) => role === 'user');
    const results = entries.slice(last + 1).flatMap((it) => (it.role === 'tool' ? it.text : []));
    const request = { kind, body, entries, prompt: entries[last]?.text ?? '', results };
    this.requests.push(request);
    return request;
  }

  private async play(request: ModelRequest): Promise<Step> {
    for (const { pattern, arrive, released } of this.holds) {
      if (!matches(pattern, request.prompt)) continue;
      arrive(request);
      await released;
    }
    const script = this.scripts.find(({ pattern }) => matches(pattern, request.prompt))?.script;
    const step = script?.[request.results.length] ?? { text: answerTo(request.prompt) };
    return typeof step === 'function' ? step(request) : step;
  }
}

function outputOf(step: Exclude<Step, { error: number }>, api: Api, body): Output {
  if ('text' in step) return step;
  if ('shell' in step) return { call: api.shell(step.shell) };
  if (api.script) return { script: api.script(step.tool, step.input) };
  const tool = api.tools(body).find(({ name }) => name?.endsWith(step.tool));
  if (!tool) return { text: NO_SUCH_TOOL };
  return { call: { name: tool.name, input: step.input } };
}

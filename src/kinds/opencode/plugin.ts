// The plugin that OpenCode 2 loads into its terminal interface, and the reading of what it sends.
import * as z from 'zod';
import { toolQuestion } from '../hook-events';
import { OWN_NAME, type Report } from '../hooks';
import { Cost, spentOn } from './events';

interface Message {
  id: string;
  type: string;
  time: { created: number };
  text?: string;
  content?: { type: string; id?: string; text?: string; state?: { input?: unknown } }[];
  finish?: string;
  outcome?: string;
  error?: { message?: string; status?: number };
}

type List<T> = { list(session: string): T[] | undefined };

/** As much of the plugin's context as is used. */
interface Context {
  ui: { router: { current(): { sessionID?: string } } };
  data: {
    listen(listener: (event: { name: string }) => void): void;
    session: {
      get(
        id: string,
      ): { cost: unknown; tokens: unknown; location?: { directory: string } } | undefined;
      root(id: string): string;
      message: List<Message>;
      pending: List<{ id: string }>;
      permission: List<{
        id: string;
        action: string;
        resources: string[];
        source?: { id: string };
      }>;
    };
  };
}

/**
 * Its source is the plugin, so it may use nothing from outside itself. OpenCode may load it after a
 * turn has begun, so it reads the interface's own copy of the conversation, and not each event.
 */
function follow({ ui, data }: Context, hook: string): void {
  const { spawn } = process.getBuiltinModule('node:child_process');
  /** For each conversation that has been on the screen, what has been sent of it. */
  const conversations = new Map<string, Set<string>>();
  let sending = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;

  function look(conversation: string, sent: Set<string>): void {
    const { cost, tokens, location } = data.session.get(conversation) ?? {};
    const send = (key: string, facts: object) => {
      if (sent.has(key)) return;
      sent.add(key);
      const text = JSON.stringify({
        plugin: { conversation, cwd: location?.directory, cost, tokens, ...facts },
      });
      const run = (done: () => void) =>
        spawn('/bin/sh', ['-c', hook], { stdio: ['pipe', 'ignore', 'ignore'] })
          .on('close', done)
          .on('error', done)
          .stdin.on('error', () => {})
          .end(text);
      sending = sending.then(() => new Promise(run));
    };
    const queued = new Set(data.session.pending.list(conversation)?.map(({ id }) => id));
    const messages = (data.session.message.list(conversation) ?? []).filter(
      ({ id, time }) => time.created >= performance.timeOrigin && !queued.has(id),
    );
    let turn: string | undefined;
    let answer: string | undefined;
    for (const { id, type, text, content = [], finish, outcome, error } of messages) {
      if (type === 'assistant') {
        const isLast = ![undefined, 'tool-calls', 'unknown', 'error'].includes(finish) && !error;
        const texts = content.flatMap((part) => (part.type === 'text' && part.text) || []);
        answer = (isLast && texts.join('\n')) || undefined;
      } else if (type === 'user' || type === 'idle') {
        const reason = [error?.status, error?.message ?? 'the turn failed'].join(' ').trim();
        if (turn && outcome === 'failed') send(`end ${turn}`, { event: 'failed', turn, reason });
        else if (turn && (answer || outcome)) send(`end ${turn}`, { event: 'stop', turn, answer });
        [turn, answer] = [type === 'user' ? id : undefined, undefined];
        if (turn) send(turn, { event: 'start', turn, prompt: text });
      }
    }
    const [asked] = data.session.permission.list(conversation) ?? [];
    if (!asked) return;
    const call = messages
      .flatMap(({ content = [] }) => content)
      .find(({ id }) => id && id === asked.source?.id);
    const input = call?.state?.input ?? { resources: asked.resources };
    send(asked.id, { event: 'session', tool: asked.action, input });
  }

  function lookSoon(): void {
    timer ??= setTimeout(() => {
      timer = undefined;
      try {
        const { sessionID } = ui.router.current();
        const shown = sessionID && data.session.root(sessionID);
        if (shown && !conversations.has(shown)) conversations.set(shown, new Set());
        for (const [id, sent] of conversations) look(id, sent);
      } catch {
        // A version with another context has no hooks, and is none the worse for it.
      }
    });
  }

  data.listen(
    ({ name }) => /^(session\.(inbox|execution|step)|permission)\./.test(name) && lookSoon(),
  );
  lookSoon();
}

/** The server loads `index.js`, and tells the interface that there is a `tui.js` beside it. */
export function pluginFiles(hook: string): Record<string, string> {
  const module = (setup: string) => `export default { id: '${OWN_NAME}-launch', setup: ${setup} };`;
  return {
    'index.js': module('() => {}'),
    'tui.js': module(`(context) => (${follow.toString()})(context, ${JSON.stringify(hook)})`),
  };
}

const Sent = z.object({
  plugin: Cost.extend({
    event: z.enum(['start', 'stop', 'failed', 'session']),
    conversation: z.string(),
    cwd: z.string().optional(),
    turn: z.string().optional(),
    prompt: z.string().optional(),
    answer: z.string().optional(),
    reason: z.string().optional(),
    tool: z.string().optional(),
    input: z.unknown().optional(),
  }),
});

export function decodePluginEvent(payload: unknown): Report | undefined {
  const sent = Sent.safeParse(payload).data?.plugin;
  if (!sent) return undefined;
  const { cost, tokens, tool, input, ...report } = sent;
  return {
    ...report,
    usage: spentOn({ cost, tokens }),
    question: tool && toolQuestion(tool, input),
  };
}

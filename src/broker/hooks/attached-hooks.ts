import { readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { EventSource, Report } from '../../kinds/hooks';
import type { Request } from '../../protocol/routes';
import { ConversationId } from '../../protocol/routes/turns';
import { MAX_HOOK_EVENT_BYTES } from '../../protocol/turns';
import { identify, isAlive, type ProcessIdentity } from '../../system/process-identity';
import type { Agent } from '../agent';
import { logged } from '../log';
import { followEvents } from './event-stream';
import type { LaunchFolder } from './launch-folder';

/** The hook of a last turn may still be starting when its agent exits. */
const LINGER_MS = 2000;

/** The hooks of one launch: turns their events into reports, and clears up after the agent. */
export class AttachedHooks {
  private agent?: Agent;
  /** The process whose hook ran first. An agent that it starts may inherit the same hooks. */
  private reporter?: ProcessIdentity;
  private lingering?: NodeJS.Timeout;
  private readonly ended = new AbortController();

  constructor(
    /** None when the launch has only the MCP server. */
    private readonly kind: string | undefined,
    private readonly folder: LaunchFolder,
    private readonly decode: (payload: unknown) => Report | undefined,
    private readonly events?: EventSource,
  ) {}

  follow(agent: Agent): void {
    this.agent = agent;
    agent.hooks = this;
    agent.dispatch({ type: 'hooked', kind: this.kind });
    agent.once('exit', () => (this.lingering = setTimeout(() => this.close(), LINGER_MS)));
    agent.once('dispose', () => this.close());
    if (!this.events) return;
    const onData = (text: string) => void this.report(text).catch(logged('reading an event'));
    followEvents(this.events, this.ended.signal, onData).catch(logged('following events'));
  }

  async receive(pid: number, event: Request<'hook'>['event']): Promise<void> {
    const text = 'text' in event ? event.text : this.take(event.file);
    if (pid !== this.reporter?.pid) {
      // Once that process has ended, this one is the agent after a restart of its own.
      if (this.reporter && isAlive(this.reporter)) return;
      this.reporter = identify(pid);
    }
    if (text !== undefined) await this.report(text);
  }

  close(): void {
    if (this.ended.signal.aborted) return;
    this.ended.abort();
    clearTimeout(this.lingering);
    this.folder.remove();
  }

  private take(file: string): string | undefined {
    const path = join(this.folder.path, file);
    try {
      return statSync(path).size > MAX_HOOK_EVENT_BYTES ? undefined : readFileSync(path, 'utf8');
    } finally {
      rmSync(path, { force: true });
    }
  }

  private async report(text: string): Promise<void> {
    const report = this.decode(JSON.parse(text));
    if (!report) return;
    const conversation = ConversationId.safeParse(report.conversation).data;
    await this.agent?.report({ ...report, conversation });
  }
}

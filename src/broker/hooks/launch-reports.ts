import type { Decoded, Decoder, Hooks, Report } from '../../kinds/hooks';
import { NO_USAGE } from '../../protocol/agent';
import { ConversationId } from '../../protocol/routes/turns';
import { identify, isAlive } from '../../system/process-identity';
import { oneAtATime } from '../../system/serial-queue';
import { log, logged } from '../log';
import { followEvents } from './event-stream';
import type { HomeView } from './home-view';
import type { LaunchFacts, LaunchFolder } from './launch-folder';
import { Transcript } from './transcript';

/** The hook of a last turn may still be starting when its agent exits. */
export const LINGER_MS = 2000;

interface ReportedAgent {
  readonly record: { instance: string };
  dispatch(event: { type: 'connecting'; kind?: string }): void;
}

/** Turns all that one launch of an agent tells into reports: its hooks, its transcript and its stream. */
export class LaunchReports {
  /** Reads what hooks have left, and what is new in the transcript. */
  readonly catchUp = oneAtATime(() => this.drain());
  /** The agent has got as far as telling us something. */
  isHeard = false;
  private readonly decoder: Decoder;
  private readonly view?: HomeView;
  private readonly ended = new AbortController();
  /** Events that came in their requests, because the disk was full. */
  private readonly unspooled: { pid: number; text: string }[] = [];
  private transcript?: Transcript;

  constructor(
    readonly folder: LaunchFolder,
    readonly facts: LaunchFacts,
    private readonly hooks: Hooks,
    private readonly onReport: (report: Report) => void,
  ) {
    this.decoder = hooks.decoder();
    this.view = folder.homeView(facts);
  }

  /** For a new launch, and for one that an earlier broker began. */
  start(agent: ReportedAgent): void {
    this.view?.watch();
    this.follow(this.decode(this.folder.lastStart())?.transcript);
    this.catchUp().catch(logged('reading events'));
    const { events, kind } = this.facts;
    agent.dispatch({ type: 'connecting', kind: events && kind });
    if (!events) return;
    followEvents({
      source: events,
      instance: agent.record.instance,
      signal: this.ended.signal,
      conversation: () => this.facts.conversation,
      onOpen: () => agent.dispatch({ type: 'connecting' }),
      onData: (text) => this.report(this.decode(text)),
    }).catch(logged('following events'));
  }

  receive(pid: number, text: string): void {
    this.unspooled.push({ pid, text });
  }

  close(): void {
    this.ended.abort();
    this.transcript?.close();
    this.view?.stopWatching();
    this.folder.remove();
  }

  private async drain(): Promise<void> {
    for (const event of this.folder.spooled()) {
      const report = await this.handle(event.pid, this.folder.read(event.file));
      this.folder.finish(event, report?.event === 'start');
    }
    for (const { pid, text } of this.unspooled.splice(0)) await this.handle(pid, text);
    await this.readTranscript();
  }

  private async handle(pid: number, text: string | undefined): Promise<Report | undefined> {
    const { conversation } = this.facts;
    const isOwn =
      this.hooks.reportsIndirectly && conversation && text?.includes(`"${conversation}"`);
    if (!isOwn && !this.isReporter(pid)) return undefined;
    // What the transcript has by now came before this event, and may say how a turn ended.
    await this.readTranscript();
    const decoded = this.decode(text);
    if (this.transcript && decoded?.transcript && decoded.transcript !== this.transcript.path)
      this.report({ event: 'session', usage: NO_USAGE });
    this.follow(decoded?.transcript);
    this.report(decoded);
    return decoded;
  }

  private isReporter(pid: number): boolean {
    const { reporter } = this.facts;
    if (pid === reporter?.pid) return true;
    // Once that process has ended, this one is the agent after a restart of its own.
    if (reporter && isAlive(reporter)) return false;
    this.note({ reporter: identify(pid) });
    return true;
  }

  private follow(path: string | undefined): void {
    if (!path || path === this.transcript?.path || this.ended.signal.aborted) return;
    this.transcript?.close();
    this.transcript = new Transcript(
      path,
      () => void this.catchUp().catch(logged('reading events')),
    );
  }

  private async readTranscript(): Promise<void> {
    const wanted = this.hooks.transcriptLines;
    if (!this.transcript || !wanted) return;
    // Each report has the totals so far, and a resumed conversation has thousands.
    let totals: Report | undefined;
    try {
      for await (const line of this.transcript.newLines()) {
        const report = wanted.test(line) ? this.decode(line) : undefined;
        if (report?.event === 'session') totals = report;
        else this.report(report && { usage: totals?.usage, ...report });
      }
    } catch (error) {
      log('reading a transcript failed', error);
    }
    this.report(totals);
  }

  private decode(text: string | undefined): Decoded | undefined {
    let payload: unknown;
    try {
      payload = JSON.parse(text ?? '');
    } catch {
      return undefined;
    }
    return this.decoder(payload);
  }

  private report(decoded: Decoded | undefined): void {
    if (!decoded || this.ended.signal.aborted) return;
    this.isHeard = true;
    const conversation = ConversationId.safeParse(decoded.conversation).data;
    if (conversation && !decoded.unproven && conversation !== this.facts.conversation)
      this.note({ conversation });
    this.onReport({ ...decoded, conversation });
  }

  private note(changes: Partial<LaunchFacts>): void {
    Object.assign(this.facts, changes);
    if (!this.ended.signal.aborted) this.folder.save(this.facts);
  }
}

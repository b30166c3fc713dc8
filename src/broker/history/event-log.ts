// The one numbered list of what has happened: a JSON object a line, in files named by their first number.
// Only the newest file is read at the start, and only a slice at a time later, so the list's length costs
// neither time nor memory.
import { EventEmitter } from 'node:events';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { KIB, MAX_HISTORY_BYTES, MIB } from '../../protocol/limits';
import { AgentEvent, type Cursor, type NewEvent } from '../../protocol/routes/history';
import { oneAtATime } from '../../system/serial-queue';
import { log, logged } from '../log';
import { cursorOf, orIfMissing, parseLine, slicesOf, startOf, type RawText } from './event-lines';

/** Searching one file must not stall the panes. */
const LIMITS = { fileBytes: MIB, totalBytes: MAX_HISTORY_BYTES };
/** While the disk is full, so much waits in memory, where readers still find it. */
const MAX_UNSAVED_BYTES = 32 * MIB;
/** A follower that keeps up is answered from memory, and never waits for the disk. */
const RECENT = { count: 64, eachBytes: 64 * KIB };
const RETRY_MS = 2000;

const FILE_NAME = /^(\d{15})\.jsonl$/;
const NOWHERE: Cursor = { seq: 0, at: 0 };

export class EventLog extends EventEmitter<{ event: [AgentEvent] }> {
  /** Of the latest event. */
  last = NOWHERE;
  /** The first number of each file, oldest first. */
  private readonly files: number[];
  private fileBytes = 0;
  /** The newest file may end in half a line. */
  private torn = false;
  private readonly unsaved: { seq: number; line: Buffer }[] = [];
  private recent: AgentEvent[] = [];
  private unsavedBytes = 0;
  private retry?: NodeJS.Timeout;
  private readonly sync = oneAtATime(async () => {
    const file = await open(this.pathOf(this.files.at(-1) ?? 0));
    await file.datasync().finally(() => file.close());
  });

  constructor(
    private readonly folder: string,
    private readonly limits = LIMITS,
  ) {
    super();
    // Every follower listens.
    this.setMaxListeners(0);
    this.files = orIfMissing(() => readdirSync(folder), [])
      .flatMap((name) => FILE_NAME.exec(name)?.[1] ?? [])
      .map(Number)
      .sort((a, b) => a - b);
    const newest = this.files.at(-1);
    if (newest === undefined) return;
    const text = orIfMissing(() => readFileSync(this.pathOf(newest), 'latin1'), '');
    this.last = text.split('\n').map(cursorOf).findLast(Boolean) ?? { seq: newest, at: 0 };
    this.fileBytes = text.length;
    this.torn = !text.endsWith('\n');
  }

  /** Numbers an event, writes it and tells the listeners. A write that fails is tried again later. */
  append({ type, agent, agentId, host, project, ...rest }: NewEvent): AgentEvent {
    // A clock that is set back must not disorder the list.
    this.last = { seq: this.last.seq + 1, at: Math.max(Date.now(), this.last.at) };
    const event = { ...this.last, type, agent, host, project, agentId, ...rest };
    const line = Buffer.from(`${JSON.stringify(event)}\n`);
    this.unsaved.push({ seq: event.seq, line });
    this.unsavedBytes += line.length;
    this.recent =
      line.length > RECENT.eachBytes ? [] : [...this.recent, event].slice(-RECENT.count);
    this.save();
    this.emit('event', event);
    return event;
  }

  /** The next events after a cursor, at most a file of them. */
  async after({ seq, at }: Cursor): Promise<AgentEvent[]> {
    // An earlier number with a later time: the list has been deleted, or lost its end in a power cut.
    const isNew = (cursor: Cursor) => cursor.seq > seq || cursor.at > at;
    if (!isNew(this.last)) return [];
    const known = this.recent.findIndex((event) => event.seq === seq && event.at === at);
    if (known >= 0) return this.recent.slice(known + 1);
    // Both only rise, so the search goes back to the first part that starts with an old event.
    const parts = this.parts();
    let index = Math.max(
      0,
      parts.findLastIndex(({ first }) => first <= seq),
    );
    let lines: RawText[] = [];
    const collect = async () => {
      lines = [];
      for await (const text of parts[index]?.slices() ?? []) {
        const fresh = text.split('\n').filter((line) => isNew(cursorOf(line) ?? NOWHERE));
        lines = fresh.concat(lines);
        if (!isNew(startOf(text) ?? this.last)) return 'reached';
      }
    };
    while (!(await collect()) && index > 0) index--;
    for (; index < parts.length; index++, await collect()) {
      const events = lines.flatMap((line) => parseLine(AgentEvent, line) ?? []);
      // A write that failed at its last byte has been made twice.
      if (events.length > 0) return events.filter((event, i) => event.seq !== events[i - 1]?.seq);
    }
    return [];
  }

  /** Whole lines, a slice at a time, from about the number `before` back to about the time `from`. */
  async *newestFirst(before = Infinity, from = 0): AsyncGenerator<RawText> {
    for (const part of this.parts().reverse()) {
      if (part.first >= before) continue;
      for await (const text of part.slices()) {
        yield text;
        if ((startOf(text)?.at ?? from) < from) return;
      }
    }
  }

  /** Resolves when all that can be written is on the disk. */
  async close(): Promise<void> {
    this.save();
    clearTimeout(this.retry);
    if (this.files.length > 0) await this.sync().catch(logged('syncing the history'));
  }

  private parts(): { first: number; slices(): AsyncIterable<RawText> | RawText[] }[] {
    const stored = this.files.map((first) => ({
      first,
      slices: () => slicesOf(this.pathOf(first)),
    }));
    const [oldest] = this.unsaved;
    if (!oldest) return stored;
    const text = Buffer.concat(this.unsaved.map(({ line }) => line)).toString('latin1');
    return [...stored, { first: oldest.seq, slices: () => [text] }];
  }

  /** Synchronous, so that what a listener has been told outlasts a crash of the broker. */
  private save(): void {
    const wasFailing = this.retry !== undefined;
    clearTimeout(this.retry);
    this.retry = undefined;
    const shift = () => (this.unsavedBytes -= this.unsaved.shift()?.line.length ?? 0);
    try {
      for (let next; (next = this.unsaved[0]); shift()) this.write(next.seq, next.line);
      if (this.files.length > 0) this.sync().catch(logged('syncing the history'));
    } catch (error) {
      if (!wasFailing) log('writing the history failed', error);
      this.torn = true;
      while (this.unsavedBytes > MAX_UNSAVED_BYTES) shift();
      this.retry = setTimeout(() => this.save(), RETRY_MS).unref();
    }
  }

  private write(seq: number, line: Buffer): void {
    if (this.files.length === 0 || this.fileBytes >= this.limits.fileBytes) {
      this.prune();
      this.files.push(seq);
      this.fileBytes = 0;
    }
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const bytes = this.torn ? Buffer.concat([Buffer.from('\n'), line]) : line;
    appendFileSync(this.pathOf(this.files.at(-1) ?? seq), bytes, { mode: 0o600 });
    this.fileBytes += bytes.length;
    this.torn = false;
  }

  /** Removes the oldest files, until a new one fits. */
  private prune(): void {
    let room = this.limits.totalBytes - this.limits.fileBytes;
    const lastToGo = this.files.findLastIndex((first) => {
      room -= statSync(this.pathOf(first), { throwIfNoEntry: false })?.size ?? 0;
      return room < 0;
    });
    for (const first of this.files.splice(0, lastToGo + 1))
      rmSync(this.pathOf(first), { force: true });
  }

  private pathOf(first: number): string {
    return join(this.folder, `${String(first).padStart(15, '0')}.jsonl`);
  }
}

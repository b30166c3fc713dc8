// What the next broker needs to carry on with an agent: its screen, and the notes that the broker
// keeps on it. Output is appended before it is parsed, so a crash loses at most the read in flight.
import { type Cipher, createCipheriv, randomBytes } from 'node:crypto';
import type { StreamFacts } from '../../kinds/read/stream-facts';
import { Size } from '../../protocol/agent';
import { KIB, MIB } from '../../protocol/limits';
import type { Screen } from '../../terminal/screen';
import { log } from '../log';
import type { Entry, JournalFiles } from './journal-files';

/** The types of entry. A checkpoint is a screen, its facts and the notes, in that order. */
const [SCREEN, FACTS, NOTES, OUTPUT, RESIZE, REPLAY_BEGAN, REPLAY_ENDED] = [
  1, 2, 3, 4, 5, 6, 7,
] as const;
const CHECKPOINT_ENTRIES = 3;

/** A tail this long gets a checkpoint soon. A hundred of them are replayed in a quarter of a second. */
const SHORT_TAIL_BYTES = 32 * KIB;
const SOON_MS = 250;
/** A tail this long gets one at once, which bounds the pages that a flood dirties. */
const LONG_TAIL_BYTES = MIB;
/** A checkpoint waits until it would write no more than this many times the tail. */
const MAX_AMPLIFICATION = 16;
const QUIET_MS = 1000;
/** Noting each key of a draft by itself would cost more than passing it on. */
const NOTE_MS = 500;
const RETRY_MS = 1000;
/** One replay that never ended may have been killed. After two, it is the journal that kills. */
const MAX_FAILED_REPLAYS = 2;
/** A nonce is one block: random bytes, and then a count of the blocks before. */
const NONCE_BYTES = 16;
const COUNTER_BYTES = 6;

/** Plain data, compared by identity two levels deep: what changes has to be replaced. */
export type Notes = Record<string, unknown>;

interface Change {
  name: string;
  field?: string;
  value?: unknown;
}

/** What a journal is kept of. */
export interface Subject {
  screen: Screen;
  facts: StreamFacts;
  /** Output that has been read, and that the screen has yet to take. */
  unparsed(): readonly Uint8Array[];
  notes(): Notes;
}

/** Writes one agent's journal. Nothing in it throws: on a full disk the agent runs on without. */
export class Journal {
  private noted: Notes = {};
  /** The files have missed something, so only a checkpoint can follow. */
  private broken = true;
  private due?: NodeJS.Timeout;
  private dueAtOnce?: NodeJS.Immediate;
  private quiet?: NodeJS.Timeout;
  private dueNote?: NodeJS.Timeout;
  private readonly nonce = randomBytes(NONCE_BYTES).fill(0, NONCE_BYTES - COUNTER_BYTES);
  private readonly cipher: Cipher;

  constructor(
    readonly files: JournalFiles,
    private readonly subject: Subject,
    key: string,
  ) {
    this.cipher = cipherFrom(key, this.nonce);
    // Files that have just been replayed hold all that the screen does.
    if (files.checkpointBytes === 0) this.checkpoint();
    else {
      this.broken = false;
      this.note();
      this.schedule();
    }
  }

  output(bytes: Uint8Array): void {
    this.append(OUTPUT, bytes);
    this.quiet = this.quiet?.refresh() ?? setTimeout(() => void this.settle(), QUIET_MS);
  }

  resized(size: Size): void {
    this.append(RESIZE, Buffer.from(JSON.stringify(size)));
  }

  /** Call it whenever the notes may be different. */
  note(): void {
    const changes = this.changesSince(this.noted);
    if (changes.length > 0) this.append(NOTES, this.seal(changes));
  }

  /** The same for a change that the next broker could do without. */
  noteSoon(): void {
    this.dueNote ??= setTimeout(() => {
      this.dueNote = undefined;
      this.note();
    }, NOTE_MS);
  }

  /** Gives whether the files are now up to date. */
  checkpoint(): boolean {
    this.cancel();
    const { screen, facts } = this.subject;
    try {
      this.files.checkpoint([
        { type: SCREEN, bytes: screen.save() },
        { type: FACTS, bytes: [Buffer.from(facts.save())] },
        { type: NOTES, bytes: [this.seal(this.changesSince({}))] },
        ...this.subject.unparsed().map((bytes) => ({ type: OUTPUT, bytes: [bytes] })),
      ]);
      this.broken = false;
    } catch (error) {
      this.fail(error);
    }
    return !this.broken;
  }

  /** Ends with a checkpoint, and resolves once that is on the disk. */
  async finish(): Promise<void> {
    const tidied = this.checkpoint() && this.files.tidy();
    this.close();
    await tidied;
  }

  close(): void {
    this.cancel();
    clearTimeout(this.quiet);
    clearTimeout(this.dueNote);
    this.files.close();
  }

  private append(type: number, bytes: Uint8Array): void {
    if (this.broken) return;
    try {
      this.files.append(type, bytes);
      this.schedule();
    } catch (error) {
      this.fail(error);
    }
  }

  /** Never in this call, since the screen may not have been given the last output yet. */
  private schedule(): void {
    const { tailBytes, checkpointBytes } = this.files;
    if (tailBytes > Math.max(LONG_TAIL_BYTES, checkpointBytes))
      this.dueAtOnce ??= setImmediate(() => this.checkpoint());
    else if (tailBytes > SHORT_TAIL_BYTES && this.isWorthACheckpoint())
      this.due ??= setTimeout(() => this.checkpoint(), SOON_MS);
  }

  private isWorthACheckpoint(): boolean {
    return this.files.tailBytes * MAX_AMPLIFICATION > this.files.checkpointBytes;
  }

  /** Rows that have left the scrollback, or have been cleared, leave the disk too. */
  private async settle(): Promise<void> {
    this.quiet = undefined;
    if (this.isWorthACheckpoint()) this.checkpoint();
    if (!this.broken) await this.files.tidy();
  }

  private fail(error: unknown): void {
    if (!this.broken) log('writing a journal failed', error);
    this.broken = true;
    this.cancel();
    this.due = setTimeout(() => this.checkpoint(), RETRY_MS).unref();
    this.files.discard();
  }

  private cancel(): void {
    clearTimeout(this.due);
    clearImmediate(this.dueAtOnce);
    this.due = this.dueAtOnce = undefined;
  }

  private changesSince(before: Notes): Change[] {
    this.noted = this.subject.notes();
    return differences(before, this.noted).flatMap(([name, old, value]): Change[] =>
      isTable(old) && isTable(value)
        ? differences(old, value).map(([field, , inner]) => ({ name, field, value: inner }))
        : [{ name, value }],
    );
  }

  /**
   * The notes hold what a person has typed, which may be a password. Only the keeper has the key.
   * Starting a cipher costs more than a key's echo, so one runs on, and its counter is each nonce.
   */
  private seal(changes: Change[]): Buffer {
    const json = JSON.stringify(changes);
    const blocks = Math.ceil(Buffer.byteLength(json) / NONCE_BYTES);
    const text = Buffer.alloc(blocks * NONCE_BYTES, ' ');
    text.write(json);
    const { nonce } = this;
    const sealed = Buffer.concat([nonce, this.cipher.update(text)]);
    const at = NONCE_BYTES - COUNTER_BYTES;
    nonce.writeUIntBE(nonce.readUIntBE(at, COUNTER_BYTES) + blocks, at, COUNTER_BYTES);
    return sealed;
  }
}

export function newJournalKey(): string {
  return randomBytes(16).toString('base64');
}

/** A journal as an earlier broker left it. */
export class Replay {
  /** False if it is missing, damaged, or has had to be left out wholly or in part. */
  whole: boolean;
  private entries: Entry[];

  /** Call `end` when all that is in it has been used. */
  constructor(private readonly files: JournalFiles) {
    this.entries = files.read(CHECKPOINT_ENTRIES);
    const lastEnd = this.entries.findLastIndex(({ type }) => type === REPLAY_ENDED);
    const failed = this.entries.slice(lastEnd + 1).filter(({ type }) => type === REPLAY_BEGAN);
    this.mark(REPLAY_BEGAN);
    this.whole = this.entries.length > 0 && failed.length < MAX_FAILED_REPLAYS;
    if (failed.length > MAX_FAILED_REPLAYS) this.entries = [];
    else if (!this.whole) this.entries = this.entries.filter(({ type }) => type !== OUTPUT);
  }

  /** Whether the program has written since the notes were last added to. */
  get endsInOutput(): boolean {
    return this.entries.findLast(({ type }) => type === OUTPUT || type === NOTES)?.type === OUTPUT;
  }

  notes(key: string): Notes {
    const notes: Notes = {};
    for (const { type, bytes } of this.entries) {
      if (type !== NOTES) continue;
      const text = cipherFrom(key, bytes.subarray(0, NONCE_BYTES)).update(
        bytes.subarray(NONCE_BYTES),
      );
      for (const { name, field, value } of JSON.parse(text.toString()) as Change[]) {
        const table = notes[name];
        if (field === undefined) notes[name] = value;
        else if (isTable(table)) table[field] = value;
      }
    }
    return notes;
  }

  /** Makes a new screen and its facts what they were. False if the journal has no screen that loads. */
  draw(screen: Screen, facts: StreamFacts): boolean {
    try {
      for (const { type, bytes } of this.entries) {
        if (type === SCREEN) screen.load(bytes);
        else if (type === FACTS) facts.load(bytes.toString());
        else if (type === OUTPUT) facts.wrote(screen.write(bytes));
        else if (type === RESIZE) {
          screen.resize(Size.parse(JSON.parse(bytes.toString())));
          facts.resized();
        }
      }
    } catch (error) {
      log('replaying a journal failed', error);
      this.whole = false;
      this.entries = [];
    }
    return this.entries.length > 0;
  }

  end(): void {
    if (this.whole) this.mark(REPLAY_ENDED);
    else this.files.discard();
  }

  private mark(type: number): void {
    try {
      if (this.entries.length > 0) this.files.append(type, Buffer.of(0));
    } catch {
      // On a full disk, it is the keeper's own count that ends a loop.
    }
  }
}

function isTable(value: unknown): value is Notes {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function differences(before: Notes, now: Notes): [name: string, old: unknown, value: unknown][] {
  const found: [string, unknown, unknown][] = [];
  for (const name in now)
    if (before[name] !== now[name]) found.push([name, before[name], now[name]]);
  for (const name in before) if (!(name in now)) found.push([name, before[name], undefined]);
  return found;
}

/** In counter mode, the same cipher encrypts and decrypts. */
function cipherFrom(key: string, nonce: Buffer): Cipher {
  return createCipheriv('aes-128-ctr', Buffer.from(key, 'base64'), nonce);
}

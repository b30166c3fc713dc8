// What of a local agent outlasts this broker: its terminal, and its journal.
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../config/config';
import type { Home } from '../../config/home';
import type { Agent } from '../agent';
import { log, logged } from '../log';
import type { PtySource } from '../pty/pty-source';
import type { HeldAgent } from './inheritance';
import { Journal, newJournalKey, type Subject } from './journal';
import { JournalFiles } from './journal-files';
import type { Holding, Keeper } from './keeper';

const RETRY_MS = 1000;

/** The folder of the journals. Each is named after its instance. */
export class JournalFolder {
  private readonly path: string;

  constructor(
    home: Home,
    private readonly config: () => Config,
  ) {
    this.path = join(home.state, 'journals');
  }

  /** Otherwise a journal has no name, and lasts only as long as the broker or the keeper has it open. */
  get stores(): boolean {
    return this.config().store_scrollback;
  }

  create(instance: string): JournalFiles {
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
    this.remove(instance);
    const files = JournalFiles.open(this.pathsOf(instance));
    if (!this.stores) this.remove(instance);
    return files;
  }

  /** That of an instance that is no longer running. */
  open(instance: string): JournalFiles | undefined {
    const paths = this.pathsOf(instance);
    try {
      return this.stores && paths.some((path) => existsSync(path))
        ? JournalFiles.open(paths)
        : undefined;
    } catch (error) {
      return void log('opening a journal failed', error);
    }
  }

  remove(instance: string): void {
    for (const path of this.pathsOf(instance)) rmSync(path, { force: true });
  }

  removeAllBut(instances: string[]): void {
    const wanted = new Set(this.stores ? instances.flatMap((each) => this.pathsOf(each)) : []);
    for (const name of existsSync(this.path) ? readdirSync(this.path) : []) {
      const path = join(this.path, name);
      if (!wanted.has(path)) rmSync(path, { recursive: true, force: true });
    }
  }

  private pathsOf(instance: string): string[] {
    return ['a', 'b'].map((side) => join(this.path, `${encodeURIComponent(instance)}.${side}`));
  }
}

/** A journal as a keeper has held it. */
export interface KeptJournal {
  files: JournalFiles | undefined;
  key: string;
}

/** A running agent, for as long as the next broker might have to take it over. */
export class KeptAgent implements Holding {
  private journal?: Journal;
  private readonly key: string;
  private retry?: NodeJS.Timeout;
  private released = false;

  constructor(
    private readonly agent: Agent,
    private readonly source: PtySource,
    private readonly keeper: Keeper,
    private readonly folder: JournalFolder,
    earlier?: KeptJournal,
  ) {
    this.key = earlier?.key ?? newJournalKey();
    source.kept = true;
    source.prependListener('data', (bytes) => this.journal?.output(bytes));
    agent.on('resize', (size) => this.journal?.resized(size));
    agent.on('state', (isDetail) => (isDetail ? this.journal?.noteSoon() : this.note()));
    agent.on('change', () => this.note());
    if (earlier?.files) this.journal = new Journal(earlier.files, this.subject, this.key);
    if (!this.checkJournal()) keeper.hold(this);
  }

  get held(): HeldAgent {
    const { agent, source, journal, key } = this;
    const descriptors = [...(journal?.files.descriptors ?? [])];
    return { instance: agent.instance, terminal: source.terminal, journal: descriptors, key };
  }

  passed(): void {
    this.source.keepNonBlocking();
  }

  /** Begins the journal anew if it is not where the config wants it. Gives whether it did. */
  checkJournal(): boolean {
    clearTimeout(this.retry);
    if (this.released || this.journal?.files.named === this.folder.stores) return false;
    const old = this.journal;
    try {
      this.journal = new Journal(this.folder.create(this.agent.instance), this.subject, this.key);
    } catch (error) {
      if (!this.retry) log('opening a journal failed', error);
      this.retry = setTimeout(() => this.checkJournal(), RETRY_MS).unref();
      return false;
    }
    this.keeper.hold(this);
    old?.close();
    return true;
  }

  note(): void {
    this.journal?.note();
  }

  /** False if the disk would not take it. */
  checkpoint(): boolean {
    return this.journal?.checkpoint() ?? false;
  }

  /** What the program writes from here on is not wanted. */
  async finishJournal(): Promise<void> {
    const { journal } = this;
    this.journal = undefined;
    this.released = true;
    clearTimeout(this.retry);
    await journal?.finish();
  }

  /** Its end is stored, or it is no more. */
  release(): void {
    this.finishJournal().catch(logged('finishing a journal'));
    this.keeper.release(this);
    this.source.close();
  }

  private get subject(): Subject {
    const { agent } = this;
    const { screen } = agent;
    return {
      screen,
      facts: agent.reader.facts,
      unparsed: () => agent.intake.unparsed,
      notes: () => ({
        ...agent.state,
        record: agent.record,
        reportIds: agent.reportIds,
        published: agent.listing.latest,
        drawn: agent.looks.times,
        terminal: { colours: screen.colours, cellPixels: screen.cellPixels },
      }),
    };
  }
}

import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import type { Home } from '../../config/home';
import type { Attachment } from '../../kinds/hooks';
import { MAX_HOOK_EVENT_BYTES } from '../../protocol/turns';
import { ProcessIdentity } from '../../system/process-identity';
import { AgentRecord } from '../agent-record';
import { log } from '../log';
import { HomeView } from './home-view';

/** Read as the broker starts, and copied for each launch, so that an upgrade cannot take it away. */
const HOOK_SOURCE = fs.readFileSync(new URL('hook.cjs', import.meta.url), 'utf8');

const HOOK = 'hook.cjs';
const FACTS = 'launch.json';
const LAST_START = 'last-start';

/** What another broker needs to carry on with a launch. */
const Facts = z.object({
  kind: z.string(),
  /** Whether it has our hooks, and our MCP server. */
  reports: z.boolean(),
  mcp: z.boolean(),
  /** Why it could not have hooks. One that needs none, such as a subcommand, has no reason. */
  refusal: z.string().optional(),
  files: z.array(z.string()),
  /** What we added to its command line, as a complaint would name it. */
  additions: z.array(z.string()),
  mirror: z.custom<Attachment['mirror']>().optional(),
  events: z.custom<Attachment['events']>().optional(),
  /** Of an agent that was typed into a shell: its process, and its command without our additions. */
  typed: AgentRecord.shape.inner,
  /** The process whose hook ran first. An agent that it starts may inherit the same hooks. */
  reporter: ProcessIdentity.optional(),
  conversation: z.string().optional(),
});
export type LaunchFacts = z.infer<typeof Facts>;

export interface SpooledEvent {
  file: string;
  /** The process that ran the hook. */
  pid: number;
}

/**
 * The files of one launch. Each is private, since an agent's settings may hold keys. The folder of
 * a shell has one more within it for each agent that is typed there.
 */
export class LaunchFolder {
  readonly name: string;
  /** What the agent is pointed at. Our own files lie beside it. */
  readonly view: string;
  readonly hookScript: string;
  /** By name, what this broker has written, in case the folder is deleted. */
  private readonly written = new Map<string, { text: string; mode: number }>();

  constructor(readonly path: string) {
    this.name = basename(path);
    this.view = join(path, 'view');
    this.hookScript = join(path, HOOK);
  }

  static of(home: Home, instance: string): LaunchFolder {
    return new LaunchFolder(join(home.runtime, 'launches', `launch-${instance}`));
  }

  forTyped(pid: number): LaunchFolder {
    return new LaunchFolder(join(this.path, `typed-${pid}.${Date.now()}`));
  }

  typedFolders(): LaunchFolder[] {
    return this.list(/^typed-/).map((name) => new LaunchFolder(join(this.path, name)));
  }

  /** Gives the file's path. */
  write(name: string, text: string, mode = 0o600): string {
    const path = join(this.path, name);
    fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    fs.writeFileSync(path, text, { mode });
    if (!name.endsWith('.new')) this.written.set(name, { text, mode });
    return path;
  }

  fill(files: Record<string, string>, facts: LaunchFacts): void {
    for (const [name, text] of Object.entries(files)) this.write(join('view', name), text);
    this.homeView(facts)?.link();
    this.write(HOOK, HOOK_SOURCE);
    this.save(facts);
  }

  /** After somebody has deleted it. Of a launch that an earlier broker began, only the hook comes back. */
  restore(facts?: LaunchFacts): void {
    const isWhole = [HOOK, FACTS, ...this.written.keys()].every((name) => this.has(name));
    for (const [name, { text, mode }] of this.written)
      if (!this.has(name)) this.write(name, text, mode);
    // In a whole folder a hook may be loading its script, and a missing link is a sign-out.
    if (facts && !isWhole) this.fill({}, facts);
  }

  /** Only a later broker would miss them, so a failure stops nothing. */
  save(facts: LaunchFacts): void {
    try {
      fs.renameSync(this.write(`${FACTS}.new`, JSON.stringify(facts)), join(this.path, FACTS));
    } catch (error) {
      log('saving the facts of a launch failed', error);
    }
  }

  /** Nothing for a launch without hooks, or whose file a power cut has spoilt. */
  load(): LaunchFacts | undefined {
    try {
      return Facts.parse(JSON.parse(this.read(FACTS) ?? ''));
    } catch {
      return undefined;
    }
  }

  homeView({ mirror, files }: LaunchFacts): HomeView | undefined {
    return mirror && new HomeView(this.view, mirror, files);
  }

  /** The events that hooks have left, oldest first. */
  spooled(): SpooledEvent[] {
    return this.list(/^event-\d+\.\d+$/).map((file) => ({ file, pid: Number(file.split('.')[1]) }));
  }

  has(name: string): boolean {
    return fs.existsSync(join(this.path, name));
  }

  read(name: string): string | undefined {
    const path = join(this.path, name);
    const size = fs.statSync(path, { throwIfNoEntry: false })?.size ?? Infinity;
    return size > MAX_HOOK_EVENT_BYTES ? undefined : fs.readFileSync(path, 'utf8');
  }

  /** The start of the latest turn is kept, since a new decoder needs it to follow that turn. */
  finish({ file }: SpooledEvent, isStart: boolean): void {
    const path = join(this.path, file);
    if (isStart && fs.existsSync(path)) fs.renameSync(path, join(this.path, LAST_START));
    else fs.rmSync(path, { force: true });
  }

  lastStart(): string | undefined {
    return this.read(LAST_START);
  }

  remove(): void {
    try {
      for (const folder of this.typedFolders()) folder.remove();
      const facts = this.load();
      if (facts) this.homeView(facts)?.keepChanges();
      // First, so that a view which is half removed is never taken for one that the agent changed.
      fs.rmSync(join(this.path, FACTS), { force: true });
      // This removes links, and never what they point to.
      fs.rmSync(this.path, { recursive: true, force: true, maxRetries: 3 });
    } catch (error) {
      log('clearing up a launch failed', error);
    }
  }

  private list(pattern: RegExp): string[] {
    const names = fs.existsSync(this.path) ? fs.readdirSync(this.path) : [];
    return names.filter((name) => pattern.test(name)).sort();
  }
}

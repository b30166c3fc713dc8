import type { LiveFleet } from '../../client/live-fleet';
import type { SpawnOptions } from '../../client/spawn-agent';
import { resolveFolder } from '../../config/folders';
import { LOCAL_HOST } from '../../protocol/address';
import { splitWords } from '../../protocol/split-words';
import type { Key } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { freeName, programsOn, shortenHome } from '../programs';
import { TextField } from './text-field';

export const ROWS = ['Program', 'Name', 'Folder', 'Host', 'Worktree', 'Prompt'] as const;
type Row = (typeof ROWS)[number];

/** Keys wait behind a completion, so a slow host gets no longer than this. */
const COMPLETION_MS = 2000;

function sharedStart([first = '', ...rest]: string[]): string {
  let length = 0;
  while (length < first.length && rest.every((other) => other[length] === first[length])) length++;
  return first.slice(0, length);
}

/** What the new agent dialog asks. Every row has a default, so that Enter alone starts an agent. */
export class AgentForm {
  row: Row = 'Program';
  readonly fields = Object.fromEntries(ROWS.map((row) => [row, new TextField()])) as Record<
    Row,
    TextField
  >;
  private programs: string[] = [];
  private programsHost?: string;
  private folders: string[] = [];

  constructor(private readonly live: LiveFleet) {}

  value(row: Row): string {
    return this.fields[row].value.trim() || this.fallback(row);
  }

  fallback(row: Row): string {
    if (row === 'Name')
      return freeName(splitWords(this.value('Program'))[0] ?? '', this.live.agents);
    if (row === 'Folder') return this.isLocal ? shortenHome(process.cwd()) : '~';
    return this.choices(row)[0] ?? '';
  }

  /** What the current row could be. */
  get suggestions(): string[] {
    return this.row === 'Folder'
      ? this.folders.map((path) => path.split('/').at(-2) ?? '')
      : this.choices(this.row);
  }

  get options(): SpawnOptions {
    const folder = this.value('Folder');
    return {
      command: splitWords(this.value('Program')),
      cwd: this.isLocal ? resolveFolder(folder, process.cwd()) : folder,
      worktree: this.value('Worktree') === 'yes',
    };
  }

  async key(key: Key): Promise<void> {
    const name = keyName(key);
    const field = this.fields[this.row];
    const choices = this.choices(this.row);
    const choosing = choices.length > 0 && (!field.value || choices.includes(field.value));
    if (name === 'Up' || name === 'S-Tab') await this.step(-1);
    else if (name === 'Down' || (name === 'Tab' && !(await this.complete()))) await this.step(1);
    else if (name === 'Tab') return;
    else if (this.row === 'Worktree')
      field.value = name === 'y' || (name !== 'n' && field.value !== 'yes') ? 'yes' : 'no';
    else if (choosing && (name === 'Left' || name === 'Right')) {
      const next = choices.indexOf(this.value(this.row)) + (name === 'Left' ? -1 : 1);
      field.value = choices.at(next % choices.length) ?? '';
    } else field.key(key);
  }

  /** Asks the chosen host for its programs. One that cannot say leaves the list as it is. */
  async findPrograms(): Promise<void> {
    const host = this.value('Host');
    if (host === this.programsHost) return;
    this.programsHost = host;
    this.programs = await programsOn(this.live.fleet, host).catch(() => this.programs);
  }

  /** Asks the chosen host for the folders that begin as the typed one does. */
  async findFolders(): Promise<void> {
    const typed = this.fields.Folder.value;
    const request = { typed, cwd: this.isLocal ? process.cwd() : undefined };
    const folders = await this.live.fleet
      .broker(this.value('Host'))
      .then((broker) => broker.call('folders', request, { timeoutMs: COMPLETION_MS }))
      .catch(() => []);
    if (typed === this.fields.Folder.value) this.folders = folders;
  }

  private get isLocal(): boolean {
    return this.value('Host') === LOCAL_HOST;
  }

  private choices(row: Row): string[] {
    if (row === 'Program') return this.programs;
    if (row === 'Host') return [LOCAL_HOST, ...this.live.hosts.map(({ name }) => name)];
    return row === 'Worktree' ? ['no', 'yes'] : [];
  }

  private step(by: number): Promise<void> {
    this.row = ROWS.at((ROWS.indexOf(this.row) + by) % ROWS.length) ?? 'Program';
    return this.findPrograms();
  }

  /** False if there was nothing to add. */
  private async complete(): Promise<boolean> {
    const field = this.fields[this.row];
    if (!field.value || field.value.endsWith('/')) return false;
    if (this.row === 'Folder') await this.findFolders();
    const all = this.row === 'Folder' ? this.folders : this.choices(this.row);
    const longer = sharedStart(all.filter((choice) => choice.startsWith(field.value)));
    if (longer.length <= field.value.length) return false;
    field.value = longer;
    return true;
  }
}

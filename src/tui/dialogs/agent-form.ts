import type { LiveFleet } from '../../client/live-fleet';
import type { SpawnOptions } from '../../client/spawn-agent';
import { resolveFolder } from '../../config/folders';
import { LOCAL_HOST } from '../../protocol/address';
import type { AgentInfo } from '../../protocol/agent';
import { splitWords } from '../../protocol/split-words';
import type { Key } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { nameFor, programsOn, shortenHome } from '../programs';
import type { Drafts } from './drafts';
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

  /** Where it starts: in the focused agent's project, or else in this process's folder. */
  private readonly origin: { host: string; folder: string };
  /** What was typed into a form that was closed. It is the default now, so typing replaces it. */
  private readonly left = new Map<Row, string>();

  constructor(
    private readonly live: LiveFleet,
    private readonly drafts: Drafts,
    focused: AgentInfo | undefined,
  ) {
    this.origin = focused?.cwd
      ? { host: live.hostBeside(focused), folder: focused.projectFolder ?? focused.cwd }
      : { host: LOCAL_HOST, folder: process.cwd() };
    this.fields.Prompt.value = this.draftOf('Prompt').take();
    for (const row of ROWS) this.left.set(row, this.draftOf(row).take());
  }

  /** For a form that is closed without an agent: the next one starts from it. */
  keep(): void {
    for (const row of ROWS) {
      const typed = this.fields[row].value || this.left.get(row);
      if (typed) this.draftOf(row).value = typed;
    }
  }

  rememberChoices(): void {
    for (const row of ['Program', 'Worktree'] as const)
      this.drafts.field(this.choiceKey(row)).value = this.value(row);
  }

  value(row: Row): string {
    return this.fields[row].value.trim() || this.fallback(row);
  }

  fallback(row: Row): string {
    const earlier = this.left.get(row) || this.drafts.text(this.choiceKey(row));
    if (earlier) return earlier;
    if (row === 'Host') return this.origin.host;
    if (row === 'Name')
      return nameFor(splitWords(this.value('Program'))[0] ?? '', this.live.agents);
    if (row === 'Folder') {
      const own = this.value('Host') === this.origin.host ? this.origin.folder : undefined;
      return this.isLocal ? shortenHome(own ?? process.cwd()) : (own ?? '~');
    }
    return this.choices(row)[0] ?? '';
  }

  /** What the current row could be. */
  get suggestions(): { label: string; value: string }[] {
    return this.row === 'Folder'
      ? this.folders.map((value) => ({ label: value.split('/').at(-2) ?? '', value }))
      : this.choices(this.row).map((value) => ({ label: value, value }));
  }

  get options(): SpawnOptions {
    return {
      command: splitWords(this.value('Program')),
      cwd: this.folder,
      worktree: this.value('Worktree') === 'yes',
      prompt: this.value('Prompt') || undefined,
    };
  }

  async key(key: Key): Promise<void> {
    const name = keyName(key);
    const field = this.fields[this.row];
    const choices = this.choices(this.row);
    const choosing = choices.length > 0 && (!field.value || choices.includes(field.value));
    if (this.row === 'Prompt' && field.lineKey(key)) return;
    if (name === 'Up' || name === 'S-Tab') await this.step(-1);
    else if (name === 'Down' || (name === 'Tab' && !(await this.complete()))) await this.step(1);
    else if (name === 'Tab') return;
    else if (this.row === 'Worktree')
      field.value =
        name === 'y' || (name !== 'n' && this.value('Worktree') !== 'yes') ? 'yes' : 'no';
    else if (choosing && (name === 'Left' || name === 'Right')) {
      const next = choices.indexOf(this.value(this.row)) + (name === 'Left' ? -1 : 1);
      field.value = choices.at(next % choices.length) ?? '';
    } else field.key(key);
  }

  async goTo(row: Row): Promise<void> {
    this.row = row;
    await this.findPrograms();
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

  private get folder(): string {
    const folder = this.value('Folder');
    return this.isLocal ? resolveFolder(folder, process.cwd()) : folder;
  }

  private get isLocal(): boolean {
    return this.value('Host') === LOCAL_HOST;
  }

  private choices(row: Row): string[] {
    if (row === 'Program') return this.programs;
    if (row === 'Host')
      return [
        LOCAL_HOST,
        ...this.live.hosts.flatMap(({ name, type }) => (type === 'tmux' ? [] : name)),
      ];
    return row === 'Worktree' ? ['no', 'yes'] : [];
  }

  private step(by: number): Promise<void> {
    return this.goTo(ROWS.at((ROWS.indexOf(this.row) + by) % ROWS.length) ?? 'Program');
  }

  private draftOf(row: Row): TextField {
    // A prompt is worth having in any project. A folder or a name is not.
    return this.drafts.field(row === 'Prompt' ? 'prompt' : `${row} ${this.place}`);
  }

  /** A program is installed on a host, and a worktree is possible in a project. */
  private choiceKey(row: Row): string {
    if (row === 'Worktree') return `last worktree ${this.value('Host')} ${this.folder}`;
    return row === 'Program' ? `last program ${this.value('Host')}` : '';
  }

  private get place(): string {
    return `${this.origin.host} ${this.origin.folder}`;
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

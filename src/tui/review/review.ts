import type { Located } from '../../client/fleet';
import { formatAddress } from '../../protocol/address';
import type { AgentInfo, Size } from '../../protocol/agent';
import { codeOf, messageOf } from '../../protocol/errors';
import { MAX_COMMENT_LENGTH } from '../../protocol/routes/comments';
import { counted } from '../../protocol/text';
import type { Key } from '../../terminal/input/events';
import { commandName } from '../../terminal/input/key-names';
import { textWidth } from '../../terminal/widths';
import { padded, paragraph, type Row, type Span, tailOf } from '../chrome/line';
import type { Needs } from '../context';
import type { Dialog, DialogView } from '../dialogs/dialog';
import { Picker } from '../dialogs/picker';
import { Change } from './change';
import { commentOn, Comments, placeOf } from './comments';
import { type Commands, helpRows, hintsOf, KEYS, MOTIONS } from './keys';
import { Listing } from './listing';
import { Progress } from './progress';
import { commentPrompt, confirmPrompt, mergePrompt, type Prompt, searchPrompt } from './prompts';
import {
  askToResolve,
  describeSent,
  editFile,
  merge,
  someOf,
  undo,
  usualCommitMessage,
} from './requests';
import { fileSpans, GUTTER_COLS, listCols, listingRows, type Look } from './rows';

const NOTICE_ROWS = 4;

/** An agent's change, to be read, commented on, undone or merged. */
export class Review implements Dialog {
  readonly cols = Infinity;
  private readonly change = new Change(
    () => this.located,
    () => this.progress.resume(),
  );
  private readonly comments = new Comments(() => this.located);
  private readonly listing = new Listing();
  private prompt?: Prompt;
  private readonly progress: Progress;
  private helping = false;
  /** A merge has been refused for a conflict that the broker may not have announced. */
  private refused = false;
  private colourLine: Look['colourLine'];

  constructor(
    private readonly ui: Needs<'live' | 'tty'>,
    private agent: AgentInfo,
  ) {
    this.progress = new Progress(ui, () => this.change.loading);
    ui.live.on('change', this.follow);
    this.change.follow(agent);
    // An older broker keeps no comments, which is said when one is written.
    this.progress.waitFor(this.comments.load().catch(() => {}));
    ui.attempt(import('./syntax').then(({ colourLine }) => (this.colourLine = colourLine)));
  }

  key(key: Key): void {
    const name = commandName(key);
    const leaves = name === 'q' && !this.prompt && !this.progress.hasWaitingKeys;
    if (!leaves && this.progress.holds((dialog) => dialog.key(key))) return;
    this.progress.notice = undefined;
    this.listing.show(this.change.patches, this.comments.all);
    if (this.prompt) return void (this.prompt.key(key) && (this.prompt = undefined));
    if (this.helping) return void (this.helping = false);
    MOTIONS.find(({ keys }) => keys.includes(name))?.run(this.listing);
    const command = KEYS.find(({ keys }) => keys.some((each) => each === name))?.command;
    if (command) this.commands[command]();
  }

  paste(text: string): void {
    if (!this.progress.holds((dialog) => dialog.paste?.(text))) this.prompt?.paste?.(text);
  }

  back(): boolean {
    const { listing, prompt } = this;
    if (this.progress.holdsEscape()) return true;
    if (prompt) prompt.cancelled?.();
    else if (this.helping) this.helping = false;
    else if (listing.mark !== undefined) listing.mark = undefined;
    else if (listing.search) listing.searchFor('');
    else return false;
    this.prompt = undefined;
    return true;
  }

  closed(): void {
    this.change.close();
    this.ui.live.off('change', this.follow);
    this.progress.close();
  }

  render(room: Size): DialogView {
    const { change, listing, prompt, comments } = this;
    const { theme } = this.ui.settings;
    const head = this.headRows(room.cols).slice(0, room.rows >> 2);
    const notice = this.progress.notice
      ? paragraph(this.progress.notice, room.cols, NOTICE_ROWS)
      : [];
    const foot = [...notice, ...(prompt?.rows(room.cols) ?? [])].slice(-room.rows);
    listing.rows = Math.max(1, room.rows - head.length - foot.length);
    listing.codeCols = room.cols - listCols(room.cols) - GUTTER_COLS;
    listing.show(change.patches, comments.all, Math.max(10, listing.codeCols - 2));
    listing.moveTo(listing.cursor);
    const body = this.helping ? helpRows(listing.rows) : listingRows(listing, this.look(room.cols));

    const number = change.turn === 'last' && change.loading ? undefined : change.facts?.turn;
    const turn = change.turn === 'last' ? number : change.turn;
    const what = turn ? `turn ${turn} of ` : change.turn ? 'the last turn of ' : '';
    const title = `Diff of ${what}${formatAddress(this.agent)}`;
    return {
      title,
      aside: tailOf(this.summary, room.cols - textWidth(title) - 4, theme.glyphs.ellipsis),
      keys:
        prompt?.keys ??
        hintsOf({ comments: comments.all.length, searching: Boolean(listing.search) }),
      rows: [...head, ...padded(body, listing.rows), ...foot].slice(-room.rows),
    };
  }

  private readonly commands: Commands = {
    close: () => this.ui.closeDialog(),
    help: () => (this.helping = true),
    reload: () => this.change.refresh(),
    files: () => this.pickFile(),
    search: () => (this.prompt = searchPrompt(this.listing)),
    turn: () => this.change.choose(this.change.turn ? undefined : 'last'),
    earlier: () => this.progress.waitFor(this.stepTurn(-1)),
    later: () => this.progress.waitFor(this.stepTurn(1)),
    comment: () => this.comment(),
    uncomment: () => {
      const { current } = this.listing;
      if (current?.type === 'comment')
        this.progress.watch(this.comments.remove([current.comment.id]));
    },
    send: () => this.progress.waitFor(this.sendComments()),
    edit: () => {
      const { current } = this.listing;
      if (!current?.patch) return;
      const { file, lines } = current.patch;
      if (file.status === 'deleted')
        return this.progress.tell({ text: 'that file has been deleted' });
      const line = Math.max(1, this.listing.line?.new ?? lines[0]?.new ?? 1);
      const place = { top: this.change.facts?.top, path: file.path, line };
      this.alter(editFile(this.ui, this.agent, place));
    },
    undo: () => {
      const turn = this.change.turn && this.change.facts?.turn;
      const which = turn ? `turn ${turn} and any later one` : 'the last turn';
      const yes = () => this.alter(undo(this.located, turn), 'undoing');
      this.prompt = confirmPrompt(`Put back what ${which} changed?`, yes);
    },
    merge: () => this.progress.waitFor(this.merge()),
    resolve: () => {
      const known = this.agent.conflicts.find(({ base }) => base);
      const base = known?.with ?? (this.refused ? this.change.base : undefined);
      if (base)
        return this.progress.waitFor(askToResolve(this.ui, this.located, base, known?.files ?? []));
      const advice = this.agent.conflicts.length ? '; merge the other agent first' : '';
      this.progress.tell({ text: `nothing is known to conflict with the base${advice}` });
    },
  };

  private get located(): Located {
    return { broker: this.ui.live.brokerOf(this.agent), agent: { id: this.agent.id } };
  }

  private get summary(): string {
    const { patches, facts, turn, loading } = this.change;
    if (loading || !patches.length) return '';
    const at = patches.findIndex((patch) => patch === this.listing.current?.patch) + 1;
    const since = turn || !facts ? '' : ` since ${facts.base}`;
    return `${patches[at - 1]?.file.path ?? ''} (${at}/${patches.length}), ${counted(patches.length, 'file')}${since}`;
  }

  private look(cols: number): Look {
    const conflicts = new Set(this.agent.conflicts.flatMap(({ files }) => files));
    const { theme } = this.ui.settings;
    return { cols, theme, conflicts, patches: this.change.patches, colourLine: this.colourLine };
  }

  /** What has to be known before the diff is believed. */
  private headRows(cols: number): Row[] {
    const { loading, problem, facts, patches, turn } = this.change;
    const empty = turn ? 'that turn changed nothing' : `nothing has changed since ${facts?.base}`;
    const spans: Span[] = [
      { text: loading ? 'comparing' : (problem ?? ''), tone: loading ? 'quiet' : 'bad' },
      { text: !loading && facts && !patches.length ? empty : '' },
      { text: facts?.note ?? '', tone: 'warning' },
      // Its pane is covered, so the person would wait for a change that is waiting for them.
      {
        text: this.agent.status === 'blocked' ? `${this.agent.name} is waiting for an answer` : '',
        tone: 'warning',
      },
      ...this.agent.conflicts.map(({ with: other, files, base }): Span => ({
        text: `conflicts with ${other}${base ? ' (R asks to resolve it)' : ''}: ${someOf(files)}`,
        tone: 'bad',
      })),
    ];
    return spans.flatMap((span) => paragraph(span, cols, 2));
  }

  private readonly follow = (): void => {
    this.agent = this.ui.live.agents.find(({ id }) => id === this.agent.id) ?? this.agent;
    this.change.follow(this.agent);
  };

  private pickFile(): void {
    const look = this.look(0);
    const choices = () =>
      this.change.patches.map(({ file }) => ({
        id: file.path,
        text: file.path,
        row: (width: number) => ({ left: fileSpans(file, look, width) }),
        pick: () => this.listing.goToFile(file.path),
      }));
    this.ui.open(new Picker(this.ui, { title: 'Changed files', cols: 76, mostRows: 20, choices }));
  }

  private async stepTurn(step: 1 | -1): Promise<Span | undefined> {
    const { broker, agent } = this.located;
    const turns = (await broker.call('checkpoints', { agent })).map(({ turn }) => turn);
    const { turn, facts } = this.change;
    const now = typeof turn === 'number' ? turn : (turn && facts?.turn) || Infinity;
    const next = step > 0 ? turns.find((each) => each > now) : turns.findLast((each) => each < now);
    if (next === undefined && step < 0) return { text: 'no earlier turn is kept' };
    if (this.progress.isOpen && next !== turn) this.change.choose(next);
    return undefined;
  }

  private comment(): void {
    const { listing, comments } = this;
    const { current } = listing;
    const old =
      current?.type === 'comment' && listing.mark === undefined ? current.comment : undefined;
    const comment = old ?? (current?.patch && commentOn(current.patch.file.path, listing.range));
    if (!comment) return;
    const place = placeOf(comment);
    const field = this.ui.drafts.field(`comment ${this.agent.id} ${old?.id ?? place}`);
    field.value ||= comment.text;
    this.prompt = commentPrompt(this.ui, place, field, () => {
      if (field.value.length > MAX_COMMENT_LENGTH) {
        this.progress.tell({
          text: `a comment has at most ${MAX_COMMENT_LENGTH} characters`,
          tone: 'bad',
        });
        return false;
      }
      const text = field.take().trim();
      listing.mark = undefined;
      const keepText = (error: unknown) => {
        field.value ||= text;
        throw error;
      };
      this.progress.watch(
        text ? comments.put({ ...comment, text }).catch(keepText) : comments.remove([comment.id]),
      );
      return true;
    });
  }

  private async sendComments(): Promise<Span> {
    if (!this.comments.all.length) return { text: 'there is no comment to send; c writes one' };
    const sent = await this.comments.send(
      this.change.turn ? [] : this.change.patches,
      this.ui.signal,
    );
    return describeSent(counted(sent.count, 'comment'), sent);
  }

  private async merge(): Promise<void> {
    const { id, name, branch } = this.agent;
    if (!branch)
      return this.progress.tell({ text: `${name} has no worktree, so there is nothing to merge` });
    const field = this.ui.drafts.field(`commit ${id}`);
    const merged = (said: Span) => {
      [field.value, this.refused] = ['', false];
      return said;
    };
    const refused = (error: unknown): Span => {
      this.refused = codeOf(error) === 'conflict' && /conflicts (with|in) /.test(messageOf(error));
      if (!this.refused) throw error;
      return { text: `${messageOf(error)}. R asks ${name} to resolve it.`, tone: 'bad' };
    };
    this.prompt = mergePrompt({
      what: `${branch} into ${this.change.base ?? 'its base'}`,
      field,
      usualMessage: await usualCommitMessage(this.located, this.agent),
      merge: (options) => this.alter(merge(this.located, options).then(merged, refused), 'merging'),
    });
  }

  /** For a request that may change the files. */
  private alter(request: Promise<Span | void>, doing?: string): void {
    const reload = () => this.progress.isOpen && this.change.refresh();
    this.progress.waitFor(request.finally(reload), doing);
  }
}

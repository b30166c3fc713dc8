import { AgentsError, messageOf } from '../../protocol/errors';
import type { Span } from '../chrome/line';
import type { Ui } from '../context';
import type { Dialog } from '../dialogs/dialog';

const MAX_WAITING_KEYS = 1000;

type Input = (dialog: Dialog) => void;
/** A request, which gives what to tell the person. */
type Request = Promise<Span | void>;

/** A review's requests under way, what came of the last, and the keys that were typed ahead of them. */
export class Progress {
  /** It shows until the next key. */
  notice?: Span;
  isOpen = true;
  private readonly waiting: Input[] = [];
  private busy = 0;

  constructor(
    private readonly ui: Ui,
    private readonly isLoading: () => boolean,
  ) {}

  get hasWaitingKeys(): boolean {
    return this.waiting.length > 0;
  }

  /** Gives whether the input has to wait, in which case it is kept. */
  holds(input: Input): boolean {
    if (this.isReady) return false;
    if (this.waiting.length < MAX_WAITING_KEYS) this.waiting.push(input);
    else this.tell({ text: 'keys are dropped until the review is ready', tone: 'warning' });
    return true;
  }

  /** Esc keeps its place among keys that were typed ahead. A second one does not wait. */
  holdsEscape(): boolean {
    return this.hasWaitingKeys && this.waiting.at(-1) !== this.escape && this.holds(this.escape);
  }

  /** For a request that later keys depend on, such as an undo. */
  waitFor(request: Request, doing?: string): void {
    this.busy++;
    if (doing) this.notice = { text: doing, tone: 'quiet' };
    void this.told(request).then(() => {
      this.busy--;
      this.resume();
    });
  }

  /** For one that they do not. */
  watch(request: Request): void {
    this.ui.attempt(this.told(request));
  }

  tell(notice: Span): void {
    if (this.isOpen) this.notice = notice;
    else this.ui.say(notice.text, notice.tone);
  }

  /** Call when something that keys wait for has come. */
  resume(): void {
    const { notice, ui } = this;
    // Keys that were typed ahead of a failure counted on what did not happen.
    if (notice?.tone === 'bad') this.dropKeys();
    while (this.isReady && ui.dialog && this.hasWaitingKeys) this.waiting.shift()?.(ui.dialog);
    this.notice ??= notice;
    ui.changed();
  }

  close(): void {
    this.isOpen = false;
    this.dropKeys();
  }

  private get isReady(): boolean {
    return !this.busy && !this.isLoading();
  }

  private readonly escape: Input = (dialog) => {
    if (!dialog.back?.()) this.ui.closeDialog();
  };

  private async told(request: Request): Promise<void> {
    try {
      const said = await request;
      if (said) this.tell(said);
    } catch (error) {
      const hint = error instanceof AgentsError ? error.hint : undefined;
      this.tell({ text: [messageOf(error), hint].filter(Boolean).join('. '), tone: 'bad' });
    }
  }

  private dropKeys(): void {
    if (this.waiting.splice(0).length) this.ui.say('the keys typed ahead were dropped', 'warning');
  }
}

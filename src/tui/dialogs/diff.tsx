import { formatAddress } from '../../protocol/address';
import type { AgentInfo, Size } from '../../protocol/agent';
import { messageOf } from '../../protocol/errors';
import { WORKTREE_TIMEOUT_MS } from '../../protocol/limits';
import { counted } from '../../protocol/text';
import type { Key } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { textWidth } from '../../terminal/widths';
import { type Span, tailOf } from '../chrome/line';
import type { Needs } from '../context';
import type { Dialog, DialogView } from './dialog';
import { type DiffRow, diffRows } from './diff-rows';
import { Scroll } from './list';

const SIDEWAYS_STEP = 20;

/** What an agent has changed since its base. */
export class Diff implements Dialog {
  readonly cols = Infinity;
  private rows: DiffRow[] = [];
  private paths: string[] = [];
  private summary = '';
  private readonly scroll = new Scroll();
  private left = 0;
  private readonly closing = new AbortController();

  constructor(
    private readonly ui: Needs<'live'>,
    private readonly agent: AgentInfo,
  ) {
    this.say({ text: 'comparing', tone: 'quiet' });
    this.reload();
  }

  key(key: Key): void {
    const name = keyName(key);
    if (name === 'q') this.ui.closeDialog();
    else if (name === 'r') this.reload();
    else if (name === 'n' || name === 'Tab') this.goToFile(this.file + 1);
    else if (name === 'p' || name === 'S-Tab') this.goToFile(this.file - 1);
    else if (name === 'l' || name === 'Right') this.left += SIDEWAYS_STEP;
    else if (name === 'h' || name === 'Left') this.left = Math.max(0, this.left - SIDEWAYS_STEP);
    else this.scroll.key(name);
  }

  closed(): void {
    this.closing.abort();
  }

  render(room: Size): DialogView {
    const path = this.paths[this.file];
    const title = `Diff of ${formatAddress(this.agent)}`;
    const place =
      path === undefined ? this.summary : `${path} (${this.file + 1}/${this.paths.length})`;
    const aside = tailOf(
      place,
      room.cols - textWidth(title) - 4,
      this.ui.settings.theme.glyphs.ellipsis,
    );
    // Any file's heading can come to the top, the last one's too.
    const lastHeading = this.rows.findIndex(({ file }) => file === this.paths.length - 1);
    const rows = this.scroll.window(this.rows, room.rows, lastHeading).map(({ spans }) => {
      const from = spans.length === 1 ? this.left : 0;
      return {
        left: spans.map((span) => ({ ...span, text: span.text.slice(from, from + 4 * room.cols) })),
      };
    });
    const keys = { Esc: 'close', 'j k': 'scroll', 'n p': 'file', 'h l': 'sideways', r: 'reload' };
    return { title, aside, keys, rows };
  }

  private get file(): number {
    return this.rows[this.scroll.top]?.file ?? -1;
  }

  private goToFile(file: number): void {
    if (file < this.paths.length)
      this.scroll.top = Math.max(
        0,
        this.rows.findIndex((row) => row.file === file),
      );
  }

  private say(span: Span): void {
    [this.rows, this.paths, this.summary] = [[{ spans: [span], file: -1 }], [], ''];
  }

  private reload(): void {
    const failed = (error: unknown) => this.say({ text: messageOf(error), tone: 'bad' });
    this.ui.attempt(this.load().catch(failed));
  }

  private async load(): Promise<void> {
    const options = { signal: this.closing.signal, timeoutMs: WORKTREE_TIMEOUT_MS };
    const broker = this.ui.live.brokerOf(this.agent);
    const { base, files } = await broker.call('diff', { agent: { id: this.agent.id } }, options);
    if (!files.length) return this.say({ text: `nothing has changed since ${base}` });
    this.summary = `${counted(files.length, 'file')} since ${base}`;
    this.paths = files.map(({ path }) => path);
    this.rows = diffRows(files);
  }
}

import { type Inbox as Listed, changeMessage, listMessages } from '../../client/messages';
import type { Size } from '../../protocol/agent';
import { messageOf } from '../../protocol/errors';
import type { MessageInfo, MessageState } from '../../protocol/message';
import { oneAtATime } from '../../system/serial-queue';
import { type Key, key as keyOf } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { textWidth } from '../../terminal/widths';
import { type Span, column, padded, paragraph } from '../chrome/line';
import type { Tone } from '../chrome/theme';
import type { Needs } from '../context';
import { clamp } from '../layout/rect';
import type { Dialog, DialogView } from './dialog';
import { Selection, listRows } from './list';

/** More of a message than the dialog shows. */
const PREVIEW = 400;
const MOST_DETAIL_ROWS = 3;
const LONGEST_NAME = 20;

/** In the order of the list: what needs a decision comes first. */
const STATES: Record<MessageState, Tone> = {
  unconfirmed: 'bad',
  held: 'warning',
  delivering: 'accent',
  delivered: 'quiet',
  cancelled: 'quiet',
};

/** The messages of every host, kept current. */
export class Inbox implements Dialog {
  readonly cols = 100;
  private listed?: Listed;
  private readonly selection = new Selection<MessageInfo>();
  private problem?: string;

  constructor(private readonly ui: Needs<'live'>) {
    ui.live.on('changed', this.load);
    this.load();
  }

  key(key: Key): void {
    const { messages } = this;
    this.problem = undefined;
    if (this.selection.key(key, messages)) return;
    const name = keyName(key);
    const message = this.selection.in(messages);
    if (name === 'j' || name === 'k') this.key(keyOf(name === 'j' ? 'Down' : 'Up'));
    else if (name === 'q') this.ui.closeDialog();
    else if (message && (name === 'x' || name === 'Delete')) this.change('cancel', message);
    else if (message && name === 'r') this.change('resend', message);
  }

  closed(): void {
    this.ui.live.off('changed', this.load);
  }

  render(room: Size): DialogView {
    const { messages } = this;
    const { ellipsis } = this.ui.settings.theme.glyphs;
    const names = clamp(
      messages.reduce((most, { agent }) => Math.max(most, textWidth(agent)), 0),
      1,
      Math.min(LONGEST_NAME, Math.floor(room.cols / 4)),
    );
    const chosen = this.selection.in(messages);
    const aside =
      chosen?.setAside && `cleared from the input line: ${chosen.setAside.slice(0, PREVIEW)}`;
    const reason = [chosen?.reason, aside].filter(Boolean).join('; ');
    // Rows for the chosen message's text, if the list has to cut any.
    const longest = messages.reduce((most, { text }) => Math.max(most, text.length), 0);
    const needed = longest > room.cols / 2 ? Math.ceil(longest / room.cols) : 0;
    const details = Math.min(needed, Math.floor(room.rows / 6), MOST_DETAIL_ROWS);
    const problem = this.problem ?? this.listed?.missing[0];
    const footer: Span = problem
      ? { text: problem, tone: 'bad' }
      : { text: reason, tone: chosen && STATES[chosen.state] };
    const list = listRows(
      {
        items: messages,
        selection: this.selection,
        rows: clamp(messages.length, 1, room.rows - details - 3),
        row: ({ agent, state, from, text }) => ({
          left: [
            { text: `${column(agent, names, ellipsis)}  ` },
            { text: state.padEnd('unconfirmed  '.length), tone: STATES[state] },
            { text: from ? `from ${from}: ` : '', tone: 'quiet' },
            { text },
          ],
        }),
        empty: this.listed ? 'no messages' : 'loading',
      },
      this.ui.settings.theme,
    );
    const why = paragraph(footer, room.cols, 2);
    return {
      title: 'Inbox',
      aside: messages.length
        ? `${this.selection.indexIn(messages) + 1}/${messages.length}`
        : undefined,
      keys: { x: 'cancel', r: 'resend', Esc: 'close' },
      rows: [
        ...list,
        {},
        ...padded(paragraph({ text: chosen?.text ?? '' }, room.cols, details), details),
        ...(messages.length ? padded(why, 2) : why),
      ],
    };
  }

  private get messages(): MessageInfo[] {
    const rank = ({ state }: MessageInfo) => Object.keys(STATES).indexOf(state);
    const finished = ({ state }: MessageInfo) => STATES[state] === 'quiet';
    // A queue reads in its own order, and history from the latest.
    return (this.listed?.messages ?? []).toSorted(
      (a, b) => rank(a) - rank(b) || (a.createdAt - b.createdAt) * (finished(a) ? -1 : 1),
    );
  }

  private change(change: 'cancel' | 'resend', { id }: MessageInfo): void {
    this.ui.attempt(changeMessage(this.ui.live.fleet, change, id).catch(this.failed));
  }

  private readonly failed = (error: unknown): void => {
    this.problem = messageOf(error);
  };

  private readonly refresh = oneAtATime(async () => {
    this.listed = await listMessages(this.ui.live.fleet, { preview: PREVIEW });
  });

  private readonly load = (): void => this.ui.attempt(this.refresh().catch(this.failed));
}

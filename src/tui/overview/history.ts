import { readLog, searchLog } from '../../client/history';
import { formatAddress } from '../../protocol/address';
import type { AgentInfo, Size } from '../../protocol/agent';
import { messageOf } from '../../protocol/errors';
import type { LoggedTurn } from '../../protocol/routes/history';
import { counted, formatAge } from '../../protocol/text';
import { oneAtATime } from '../../system/serial-queue';
import type { Key } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { type Row, type Span, wordWrapped } from '../chrome/line';
import type { Theme } from '../chrome/theme';
import type { Needs } from '../context';
import type { Dialog, DialogView } from '../dialogs/dialog';
import { Scroll } from '../dialogs/list';
import { TextField, fieldRows } from '../dialogs/text-field';

const MAX_TURNS = 200;
/** Of one prompt or answer. `agents log` has the rest. */
const MAX_TEXT_LENGTH = 20_000;
/** A search shows this much on either side of what it found. */
const CONTEXT_LENGTH = 100;
const SCROLL_KEYS = ['Up', 'Down', 'PageUp', 'PageDown'];

function excerpt(text: string, query: string): string {
  const at = query ? Math.max(0, text.toLowerCase().indexOf(query.toLowerCase())) : 0;
  const from = Math.max(0, at - CONTEXT_LENGTH);
  const to = query ? at + query.length + CONTEXT_LENGTH : MAX_TEXT_LENGTH;
  const part = query ? text.slice(from, to).replace(/\s+/g, ' ') : text.slice(0, to).trim();
  return `${from ? '...' : ''}${part}${to < text.length ? '...' : ''}`;
}

function marked(span: Span, query: string): Span[] {
  const at = query ? span.text.toLowerCase().indexOf(query.toLowerCase()) : -1;
  if (at < 0) return [span];
  return [
    { ...span, text: span.text.slice(0, at) },
    { text: span.text.slice(at, at + query.length), tone: 'warning', inverse: true },
    { ...span, text: span.text.slice(at + query.length) },
  ];
}

/** A prompt and what came of it. With a query, only the parts around that. */
export function turnRows(
  turn: Pick<LoggedTurn, 'prompt' | 'answer' | 'failure'>,
  width: number,
  { glyphs }: Theme,
  query = '',
): Row[] {
  const part = (mark: Span, text: string | null, look: Omit<Span, 'text'>) =>
    (text ? wordWrapped(excerpt(text, query), Math.max(1, width - 2)) : []).map((line, index) => ({
      left: [
        { ...mark, text: index ? '  ' : `${mark.text} ` },
        ...marked({ ...look, text: line }, query),
      ],
    }));
  return [
    ...part({ text: '>', tone: 'accent' }, turn.prompt, { bold: true }),
    ...part({ text: ' ' }, turn.answer, {}),
    ...part({ text: glyphs.failed, tone: 'bad' }, turn.failure, { tone: 'bad' }),
  ];
}

/** The turns of one agent or of all, the latest first. Typing searches them. */
export class History implements Dialog {
  readonly cols = Infinity;
  private readonly query = new TextField();
  private readonly scroll = new Scroll();
  private readonly closing = new AbortController();
  private found?: { query: string; turns: LoggedTurn[]; missing: string[] };
  private laidOut?: { width: number; rows: Row[] };

  constructor(
    private readonly ui: Needs<'live' | 'tabs'>,
    private readonly agent?: AgentInfo,
  ) {
    ui.attempt(this.load());
  }

  key(key: Key): void {
    if (SCROLL_KEYS.includes(keyName(key))) return this.scroll.key(keyName(key));
    this.query.key(key);
    if (this.query.value !== this.found?.query) this.ui.attempt(this.load());
  }

  paste(text: string): void {
    this.query.insert(text);
    this.ui.attempt(this.load());
  }

  closed(): void {
    this.closing.abort();
  }

  render(room: Size): DialogView {
    const { agent, found } = this;
    const label: Span = { text: '/ ', tone: 'accent' };
    const placeholder = 'type to search prompts and answers';
    if (this.laidOut?.width !== room.cols)
      this.laidOut = { width: room.cols, rows: this.rowsOf(room.cols) };
    const count = found?.turns.length ?? 0;
    return {
      title: `History of ${agent ? formatAddress(agent) : 'all agents'}`,
      aside: found && `${count === MAX_TURNS ? 'the latest ' : ''}${counted(count, 'turn')}`,
      keys: { Esc: 'back', 'Up Down': 'scroll', 'PageUp PageDown': 'page' },
      rows: [
        ...fieldRows(this.query, { width: room.cols, label, placeholder }),
        ...this.scroll.window(this.laidOut.rows, Math.max(1, room.rows - 1)),
      ],
    };
  }

  private rowsOf(width: number): Row[] {
    const { tabs, settings } = this.ui;
    const { query = '', turns = [], missing = [] } = this.found ?? {};
    const rows = turns.toReversed().flatMap((turn): Row[] => {
      const about = [turn.project, `turn ${turn.turn}`, turn.from && `from ${turn.from}`].filter(
        Boolean,
      );
      const heading: Row = {
        left: [
          {
            text: formatAddress({ name: turn.agent, host: turn.host }),
            tone: 'accent',
            bold: true,
          },
          { text: `  ${about.join(`, `)} `, tone: 'quiet' },
        ],
        fill: { text: settings.theme.glyphs.rule, tone: 'quiet' },
        right: [{ text: ` ${formatAge(Date.now() - turn.endedAt)} ago`, tone: 'quiet' }],
        click: () => {
          if (!tabs.agents.some(({ id }) => id === turn.agentId))
            return this.ui.say(`${turn.agent} is not here any more`);
          this.ui.closeDialogs();
          tabs.goTo(turn.agentId);
        },
      };
      return [{}, heading, ...turnRows(turn, width, settings.theme, query)];
    });
    const none = !this.found ? 'loading' : query ? 'nothing matches' : 'no turn has ended yet';
    const problems = missing.map((text): Row => ({ left: [{ text, tone: 'bad' }] }));
    return [
      ...problems,
      ...(rows.length ? rows : [{}, { left: [{ text: none, tone: 'quiet' as const }] }]),
    ];
  }

  private readonly load = oneAtATime(async () => {
    const { agent, closing } = this;
    const { live } = this.ui;
    const query = this.query.value;
    const request = { grep: query || undefined, limit: MAX_TURNS };
    const asked = agent
      ? readLog(
          live.brokerOf(agent),
          agent.host,
          { ...request, agent: { id: agent.id } },
          closing.signal,
        ).then((turns) => ({ turns, missing: [] }))
      : searchLog(live.fleet, request, closing.signal);
    this.found = {
      query,
      ...(await asked.catch((error: unknown) => ({ turns: [], missing: [messageOf(error)] }))),
    };
    [this.laidOut, this.scroll.top] = [undefined, 0];
  });
}

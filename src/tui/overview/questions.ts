import { formatAddress } from '../../protocol/address';
import type { AgentInfo, Question, Size } from '../../protocol/agent';
import { messageOf } from '../../protocol/errors';
import { revealed } from '../../protocol/text';
import type { Key } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { type Row, type Span, wordWrapped } from '../chrome/line';
import { ageText, needingAttention, nextAgeChange } from '../chrome/status';
import type { Needs } from '../context';
import type { Dialog, DialogView } from '../dialogs/dialog';
import { Scroll } from '../dialogs/list';
import { clamp } from '../layout/rect';

/** A key that comes sooner than this after a question has appeared was meant for something else. */
export const READING_MS = 500;
export const TOO_NEW = 'that question has only just appeared; read it, and press again';
/** Of the questions that have closed while the list was open. */
const MAX_CLOSED = 50;

/** Tells one question from any other, of any agent. */
export function questionKey({ instance, question }: AgentInfo): string {
  return `${instance} ${question?.id ?? ''}`;
}

/** Takes a choice, counted from 1, of the very question that `agent` holds. Gives why not, if it could not. */
export async function answer(
  { live }: Needs<'live'>,
  agent: AgentInfo,
  choice: number,
): Promise<string | undefined> {
  const request = {
    agent: { instance: agent.instance },
    question: agent.question?.id ?? '',
    choice,
  };
  const { answered, reason } = await live
    .brokerOf(agent)
    .call('answer', request)
    .catch((error: unknown) => ({ answered: false, reason: messageOf(error) }));
  return answered ? undefined : `${formatAddress(agent)}: ${reason ?? 'it was not answered'}`;
}

/** The whole question and its numbered choices. A control character hides nothing. */
export function questionRows(
  question: Question | null,
  width: number,
  choose?: (choice: number) => void,
): Row[] {
  const lines = (text: string, cols: number) =>
    wordWrapped(revealed(text.replaceAll('\t', '  ')), Math.max(1, cols));
  const text = question?.text ? lines(question.text.trim(), width) : [];
  const choices = (question?.choices ?? []).flatMap((label, index) => {
    const number = `${index + 1}`.padEnd(3);
    return lines(label, width - number.length).map((line, at): Row => ({
      left: [
        { text: at ? ' '.repeat(number.length) : number, tone: 'accent', bold: true },
        { text: line },
      ],
      click: choose && (() => choose(index + 1)),
    }));
  });
  const unseen: Row = {
    left: [{ text: 'Its choices cannot be read. Enter goes to its pane.', tone: 'quiet' }],
  };
  return [
    ...text.map((line) => ({ left: [{ text: line }] })),
    ...(choices.length ? choices : [unseen]),
  ];
}

interface Entry {
  /** As it last was while it asked. */
  agent: AgentInfo;
  project: string;
  open: boolean;
  answerableAt: number;
  /** The label of the choice that the person took. */
  taken?: string;
  problem?: string;
}

/**
 * Every open question. A new one is added at the end, and one that closes keeps its rows and the
 * pointer, so nothing moves under a key or a click. Only the person's own keys move the pointer.
 */
export class Questions implements Dialog {
  readonly cols = Infinity;
  private entries: Entry[] = [];
  private current?: Entry;
  private moved = true;
  private readonly scroll = new Scroll();

  constructor(
    private readonly ui: Needs<'live' | 'tabs'>,
    first?: AgentInfo,
  ) {
    this.update(0);
    this.current = this.entries.find(({ agent }) => agent.id === first?.id) ?? this.entries[0];
  }

  key(key: Key): void {
    this.update();
    const name = keyName(key);
    const { current, ui } = this;
    if (name === 'q') ui.closeDialog();
    else if (['j', 'Down', 'Tab'].includes(name)) this.step(1);
    else if (['k', 'Up', 'S-Tab'].includes(name)) this.step(-1);
    else if (current && /^[1-9]$/.test(name)) this.take(current, Number(name));
    else if (current && name === 'Enter') {
      ui.closeDialogs();
      ui.tabs.goTo(current.agent.id);
    } else this.scroll.key(name);
  }

  render(room: Size): DialogView {
    this.update();
    const now = Date.now();
    const blocks = this.entries.map((entry) => [...this.rowsOf(entry, room.cols, now), {}]);
    const index = this.current ? this.entries.indexOf(this.current) : -1;
    if (this.moved && index >= 0) {
      const [start, end] = [
        blocks.slice(0, index).flat().length,
        blocks.slice(0, index + 1).flat().length - 1,
      ];
      this.scroll.top = Math.min(start, Math.max(this.scroll.top, end - room.rows));
    }
    this.moved = false;
    const rows = this.scroll.window(blocks.flat().slice(0, -1), room.rows);
    const waiting = this.entries.filter(isWaiting).length;
    const { position } = this.scroll;
    return {
      title: 'Questions',
      aside: `${waiting || 'none'} open${position ? `, rows ${position}` : ''}`,
      keys: {
        '1..9': 'answer',
        Esc: 'close',
        'j k': 'other',
        Enter: 'its pane',
        ...(position && { 'Space b': 'scroll' }),
      },
      rows: rows.length
        ? rows
        : [{ left: [{ text: 'No agent is asking anything.', tone: 'quiet' }] }],
      staleAt: nextAgeChange(
        this.entries.filter(isWaiting).map(({ agent }) => agent),
        now,
      ),
    };
  }

  private update(answerableAt = performance.now() + READING_MS): void {
    const { tabs } = this.ui;
    const blocked = needingAttention(tabs.agents).filter(({ status }) => status === 'blocked');
    const asking = new Map(blocked.map((agent) => [questionKey(agent), agent]));
    for (const entry of this.entries) {
      // One that could not be read at first takes the words when they come.
      const unread =
        entry.open &&
        !entry.agent.question &&
        blocked.find(({ instance }) => instance === entry.agent.instance);
      if (unread && unread.question) Object.assign(entry, { agent: unread, answerableAt });
      const key = questionKey(entry.agent);
      entry.agent = asking.get(key) ?? entry.agent;
      entry.open = asking.delete(key);
    }
    for (const agent of asking.values()) {
      // Once it has been answered, an agent stays blocked with no question until its dialog has gone.
      const hasAsked = (entry: Entry) => entry.agent.instance === agent.instance;
      if (!agent.question && this.entries.some(hasAsked)) continue;
      const entry = { agent, project: tabs.projectOf(agent), open: true, answerableAt };
      if (!this.current || this.current.taken !== undefined)
        [this.current, this.moved] = [entry, true];
      this.entries.push(entry);
    }
    const oldest = this.entries
      .filter((entry) => !entry.open && entry !== this.current)
      .slice(0, -MAX_CLOSED);
    this.entries = this.entries.filter((entry) => !oldest.includes(entry));
  }

  private step(by: number): void {
    const { entries, current } = this;
    this.current =
      entries[clamp((current ? entries.indexOf(current) : 0) + by, 0, entries.length - 1)];
    this.moved = true;
  }

  private take(entry: Entry, choice: number): void {
    const { ui, entries } = this;
    const label = entry.agent.question?.choices[choice - 1];
    if (!isWaiting(entry))
      return ui.say('that question is no longer open; j and k go to another', 'warning');
    if (performance.now() < entry.answerableAt) return ui.say(TOO_NEW, 'warning');
    if (label === undefined) return ui.say(`that question has no choice ${choice}`, 'warning');
    [entry.taken, entry.problem] = [label, undefined];
    const next = [...entries.slice(entries.indexOf(entry)), ...entries].find(isWaiting);
    // The next one was closed a moment ago, and the person may not have seen that yet.
    const passed = entries[entries.indexOf(entry) + 1];
    [this.current, this.moved] = [
      passed && passed.taken === undefined ? passed : (next ?? entry),
      true,
    ];
    ui.attempt(
      answer(ui, entry.agent, choice).then((problem) => {
        if (!problem) return;
        [entry.taken, entry.problem] = [undefined, problem];
        ui.say(problem, 'bad');
      }),
    );
  }

  private rowsOf(entry: Entry, width: number, now: number): Row[] {
    const { glyphs } = this.ui.settings.theme;
    const { agent, project, open, taken, problem } = entry;
    const chosen = entry === this.current;
    const waiting = isWaiting(entry);
    const state: Span = waiting
      ? problem
        ? { text: problem, tone: 'bad' }
        : { text: ageText(agent, now), tone: 'quiet' }
      : taken === undefined
        ? { text: 'closed elsewhere', tone: 'warning' }
        : { text: `${open ? glyphs.starting : glyphs.done} ${taken}`, tone: 'good' };
    const heading: Row = {
      left: [
        { text: formatAddress(agent), bold: true, tone: waiting ? 'warning' : 'plain' },
        { text: `  ${project} `, tone: 'quiet' },
      ],
      fill: { text: chosen ? ' ' : glyphs.rule, tone: 'quiet' },
      right: [{ text: ' ' }, state],
      chosen,
    };
    const body = questionRows(
      agent.question,
      width - 2,
      chosen ? (choice) => this.take(entry, choice) : undefined,
    );
    return [heading, ...body].map((row, index) => ({
      ...row,
      left: [
        { text: !chosen ? '  ' : `${index ? glyphs.bar : glyphs.pointer} `, tone: 'accent' },
        ...(row.left ?? []).map((span): Span =>
          waiting || !index ? span : { text: span.text, tone: 'quiet' },
        ),
      ],
      click: row.click ?? (() => (this.current = entry)),
    }));
  }
}

function isWaiting({ open, taken }: Entry): boolean {
  return open && taken === undefined;
}

import { type Resources, resourcesOf } from '../../client/resources';
import { formatAddress } from '../../protocol/address';
import type { AgentInfo, Size } from '../../protocol/agent';
import { codeOf, messageOf } from '../../protocol/errors';
import { isRunning } from '../../protocol/status';
import { counted } from '../../protocol/text';
import type { Key } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { continuePaused, killOrRemove } from '../agent-actions';
import { type Row, padded } from '../chrome/line';
import { needingAttention, nextAgeChange } from '../chrome/status';
import type { Needs } from '../context';
import type { Dialog, DialogView } from '../dialogs/dialog';
import { Message } from '../dialogs/message';
import { clamp } from '../layout/rect';
import { shortenHome } from '../programs';
import { Review } from '../review/review';
import { AgentList, headingRow } from './agent-list';
import { History } from './history';
import { Preview } from './preview';
import { Questions, READING_MS, TOO_NEW, answer, questionKey, questionRows } from './questions';
import { Table } from './table';

const SAMPLE_EVERY_MS = 2000;
/** The preview has at least this share of the rows, unless the list then just fails to fit. */
const PREVIEW_SHARE = 0.35;
const LEAST_PREVIEW_ROWS = 5;

/** Every agent at full width, and a preview of the chosen one, to act on without entering a pane. */
export class Overview implements Dialog {
  readonly cols = Infinity;
  private readonly list: AgentList;
  private readonly closing = new AbortController();
  private readonly preview: Preview;
  private resources = new Map<string, Resources>();
  private sampleTimer?: NodeJS.Timeout;
  private saidUnsupported = false;
  /** The chosen agent as the last frame showed it. A digit answers only the question that was on it. */
  private shown?: { agent: AgentInfo; isWhole: boolean; answerableAt: number };

  constructor(private readonly ui: Needs<'live' | 'tabs' | 'board' | 'tty'>) {
    this.list = new AgentList(ui.tabs);
    this.list.choose(ui.board.focused ?? ui.tabs.agents[0]);
    this.preview = new Preview(ui, this.closing.signal);
    ui.attempt(this.sample());
  }

  key(key: Key): void {
    const { ui, list } = this;
    const name = keyName(key);
    const agent = list.chosen;
    if (list.key(name)) return;
    if (name === 'q' || name === 'w') ui.closeDialog();
    else if (name === '/') ui.open(new History(ui));
    else if (name === 'a' || name === 'Tab') this.chooseNextInNeed();
    else if (!agent) ui.say('no agent is chosen; j and k choose one');
    else if (name === 'Enter') this.goTo(agent);
    else if (/^[1-9]$/.test(name)) this.answer(agent, Number(name));
    else if (name === 'm' || name === 'r') ui.open(new Message(ui, agent));
    else if (name === 'c') continuePaused(ui, agent);
    else if (name === 'h') ui.open(new History(ui, agent));
    else if (name === 'g' || name === 'd') ui.open(new Review(ui, agent));
    else if (name === 'x') killOrRemove(ui, agent);
  }

  closed(): void {
    this.closing.abort();
    clearTimeout(this.sampleTimer);
  }

  render(room: Size): DialogView {
    const { list } = this;
    const { tabs, settings } = this.ui;
    const now = Date.now();
    const { chosen } = list;
    const table = new Table(tabs.agents, room.cols, this.resources, settings.theme);
    const heading = table.hasFigures ? [table.heading] : [];
    const rows = room.rows - heading.length;
    const usual = rows - Math.max(LEAST_PREVIEW_ROWS, Math.floor(rows * PREVIEW_SHARE));
    const gaps = list.height(1, true) + 1 <= usual;
    const height = list.height(1, gaps) + Number(gaps);
    const listRows =
      height <= rows - LEAST_PREVIEW_ROWS ? height : clamp(usual, Math.ceil(rows / 2), rows);
    const view = list.render({
      rows: listRows,
      rowsPerAgent: 1,
      gaps,
      heading: (project) => headingRow(project, false, settings.theme),
      agent: (agent) => [
        {
          ...table.row(agent, agent === chosen, now),
          click: () => (agent === chosen ? this.goTo(agent) : list.choose(agent)),
        },
      ],
    });
    const preview = chosen
      ? this.previewRows(chosen, table, { cols: room.cols, rows: rows - listRows })
      : [];
    const unseen = view.above.length + view.below.length;
    const facts = [counted(tabs.agents.length, 'agent'), unseen && `${unseen} out of view`];
    return {
      title: 'Overview',
      aside: facts.filter(Boolean).join(', '),
      keys: {
        ...(chosen?.question?.choices.length && { '1..9': 'answer' }),
        ...(chosen?.paused && { c: 'continue' }),
        ...{ Enter: 'go', m: 'reply', h: 'history', '/': 'search', g: 'diff', x: 'kill' },
        ...{ a: 'next in need', 'j k': 'move', Esc: 'close' },
      },
      rows: [...heading, ...padded(view.rows, listRows), ...preview],
      staleAt: nextAgeChange(view.shown, now),
    };
  }

  private previewRows(agent: AgentInfo, table: Table, { cols, rows }: Size): Row[] {
    const { glyphs } = this.ui.settings.theme;
    const about = [
      agent.kind,
      ...(table.hasFigures ? [] : table.describe(agent)),
      agent.branch ?? shortenHome(agent.cwd),
    ];
    const title: Row = {
      left: [
        { text: `${formatAddress(agent)}  `, bold: true, tone: 'accent' },
        { text: `${about.filter(Boolean).join(` ${glyphs.dot} `)} `, tone: 'quiet' },
      ],
      fill: { text: glyphs.focusBorder.charAt(4), tone: 'accent' },
    };
    const held: Row[] = agent.hold
      ? [{ left: [{ text: `${agent.held} held: ${agent.hold.reason}`, tone: 'warning' }] }]
      : [];
    const room = { cols, rows: Math.max(0, rows - 1) };
    const asked =
      agent.status === 'blocked'
        ? questionRows(agent.question, cols, (choice) => this.answer(agent, choice))
        : undefined;
    const isWhole = (asked?.length ?? 0) <= room.rows;

    const before = this.shown;
    const stays = before?.agent.id === agent.id;
    const isNew = stays && questionKey(before.agent) !== questionKey(agent);
    const answerableAt = isNew ? performance.now() + READING_MS : stays ? before.answerableAt : 0;
    this.shown = { agent, isWhole, answerableAt };

    if (!asked)
      return [title, ...held, ...this.preview.rows(agent, { cols, rows: room.rows - held.length })];
    const more: Row = {
      left: [{ text: 'There is more. A digit shows it whole.', tone: 'quiet' }],
      click: () => this.answer(agent, 1),
    };
    return [title, ...(isWhole ? asked : [...asked.slice(0, Math.max(0, room.rows - 1)), more])];
  }

  private answer(chosen: AgentInfo, choice: number): void {
    const { ui, shown } = this;
    if (chosen.status !== 'blocked')
      return ui.say(`${formatAddress(chosen)} is not asking anything`);
    if (shown?.agent.id !== chosen.id || !shown.isWhole) return ui.open(new Questions(ui, chosen));
    if (questionKey(shown.agent) !== questionKey(chosen) || performance.now() < shown.answerableAt)
      return ui.say(TOO_NEW, 'warning');
    const label = chosen.question?.choices[choice - 1];
    if (label === undefined) return ui.say(`that question has no choice ${choice}`, 'warning');
    ui.attempt(
      answer(ui, chosen, choice).then((problem) =>
        ui.say(problem ?? `answered ${formatAddress(chosen)}: ${label}`, problem ? 'bad' : 'good'),
      ),
    );
  }

  private goTo({ id }: AgentInfo): void {
    this.ui.closeDialog();
    this.ui.tabs.goTo(id);
  }

  private chooseNextInNeed(): void {
    const queue = needingAttention(this.ui.tabs.agents);
    const next = queue[queue.findIndex((agent) => agent === this.list.chosen) + 1] ?? queue[0];
    if (next) this.list.choose(next);
    else this.ui.say('no agent needs you');
  }

  /** CPU and memory, for as long as they are on the screen. */
  private async sample(): Promise<void> {
    const { ui, closing } = this;
    const running = ui.tabs.agents.filter(({ status }) => isRunning(status));
    const brokers = new Set(running.map((agent) => ui.live.brokerOf(agent)));
    const failed = (error: unknown) => {
      if (codeOf(error) === 'unsupported' && !this.saidUnsupported)
        ui.say(`no CPU or memory: ${messageOf(error)}`);
      this.saidUnsupported ||= codeOf(error) === 'unsupported';
      return [];
    };
    const answers = await Promise.all(
      [...brokers].map((broker) => resourcesOf(broker, closing.signal).catch(failed)),
    );
    this.resources = new Map(answers.flatMap((measured) => [...measured]));
    if (!closing.signal.aborted) this.sampleLater();
  }

  private sampleLater(): void {
    this.sampleTimer = setTimeout(() => {
      if (this.ui.dialog === this) this.ui.attempt(this.sample());
      else this.sampleLater();
    }, SAMPLE_EVERY_MS);
  }
}

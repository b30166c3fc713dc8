import { LOCAL_HOST } from '../../protocol/address';
import type { AgentInfo, Size } from '../../protocol/agent';
import type { Key } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { type Row, type Span, column, padded, widthOf } from '../chrome/line';
import {
  USUAL_STATUS_COLS,
  ageText,
  changeSpans,
  headlineSpans,
  needCounts,
  needOf,
  nextAgeChange,
  statusSpan,
} from '../chrome/status';
import type { Dialog } from '../dialogs/dialog';
import type { Tabs } from '../layout/tabs';
import { panesPerPage } from '../layout/tiling';
import type { Settings } from '../settings';
import { AgentList, headingRow } from './agent-list';

/** From here on two panes of a useful width still fit next to it. */
const DEFAULT_FROM_COLS = 140;
const MARGIN: Span = { text: ' ' };

interface Owner {
  readonly tabs: Tabs;
  readonly settings: Settings;
  readonly dialog?: Dialog;
  closeDialog(): void;
}

/** The list to the left of the panes. While the person chooses in it, it is the open dialog. */
export class Sidebar implements Dialog {
  readonly cols = 0;
  readonly list: AgentList;

  constructor(
    private readonly ui: Owner,
    /** Null until the person has toggled it. */
    public wanted: boolean | null,
  ) {
    this.list = new AgentList(ui.tabs);
  }

  /** Pages are counted as they would be without it, so that it cannot be its own reason to show. */
  isShown({ cols, rows }: Size): boolean {
    const { projects, agents, board } = this.ui.tabs;
    if (this.wanted !== null || cols < DEFAULT_FROM_COLS) return this.wanted ?? false;
    const perPage = panesPerPage(board.arrangement.layout, { cols, rows: rows - 1 });
    return (
      projects.length > 1 || agents.filter((agent) => !this.ui.tabs.isSplit(agent)).length > perPage
    );
  }

  key(key: Key): void {
    const name = keyName(key);
    const { chosen } = this.list;
    if (this.list.key(name)) return;
    if (name === 'q') this.ui.closeDialog();
    else if (chosen && ['Enter', 'l', 'Right'].includes(name)) this.goTo(chosen.id);
  }

  render(): undefined {}

  /** Its rows, and when an age in them will next change. */
  draw({ cols, rows }: Size, now: number): { rows: Row[]; staleAt: number } {
    const { tabs, settings } = this.ui;
    const { theme } = settings;
    if (!this.choosing) this.list.choose(tabs.board.focused);
    const { chosen } = this.list;
    const view = this.list.render({
      rows: rows - 1,
      rowsPerAgent: 2,
      gaps: true,
      heading: (project) => ({
        ...headingRow(project, project.name === tabs.current, theme),
        ends: [MARGIN, MARGIN],
        click: () => {
          this.ui.closeDialog();
          tabs.show(project.name === tabs.current ? null : project.name);
        },
      }),
      agent: (agent) => this.agentRows(agent, agent === chosen, cols, now),
    });
    const footer = this.footer(view.above, view.below);
    return {
      rows: [...padded(view.rows, rows - 1), footer],
      staleAt: nextAgeChange(view.shown, now),
    };
  }

  private get choosing(): boolean {
    return this.ui.dialog === this;
  }

  private goTo(id: string): void {
    this.ui.closeDialog();
    this.ui.tabs.goTo(id);
  }

  private agentRows(agent: AgentInfo, chosen: boolean, cols: number, now: number): Row[] {
    const { theme } = this.ui.settings;
    const { bar, pointer, ellipsis } = theme.glyphs;
    const edge: Span = { text: chosen ? bar : ' ', tone: 'accent' };
    const status = statusSpan(agent, theme);
    const state: Span[] = [
      MARGIN,
      { ...status, text: status.text.padEnd(USUAL_STATUS_COLS) },
      { text: ageText(agent, now).padStart(4), tone: 'quiet' },
    ];
    const host = agent.host === LOCAL_HOST ? '' : `@${agent.host}`;
    const room = cols - 3 - widthOf(state);
    const name: Span[] = [
      { text: chosen && this.choosing ? pointer : ' ', tone: 'accent', bold: true },
      {
        text: column(agent.name, room, ellipsis).trimEnd(),
        bold: chosen || needOf(agent) !== undefined,
      },
    ];
    name.push({ text: column(host, room + 1 - widthOf(name), ellipsis).trimEnd(), tone: 'quiet' });
    // The counts of lines go below when the name needs their room.
    const changes = changeSpans(agent);
    const fits = widthOf([...name, ...changes]) < room;
    const lower = fits || !changes.length ? [] : [MARGIN, ...changes];
    const common = {
      ends: [edge, MARGIN] as [Span, Span],
      chosen,
      click: () => this.goTo(agent.id),
    };
    return [
      { ...common, left: name, right: [...(fits ? changes : []), ...state] },
      {
        ...common,
        left: [{ text: '  ' }, ...headlineSpans(agent, theme)],
        right: lower,
        rightFirst: true,
      },
    ];
  }

  private footer(above: AgentInfo[], below: AgentInfo[]): Row {
    const { theme, keymap } = this.ui.settings;
    const more = (arrow: string, agents: AgentInfo[]): Span[] =>
      agents.length
        ? [{ text: ` ${arrow}${agents.length}`, tone: 'quiet' }, ...needCounts(agents, theme)]
        : [];
    const hints = this.choosing
      ? { 'j k': 'move', Enter: 'go', Esc: 'back' }
      : {
          [keymap.label('sidebar_choose')]: 'choose',
          [keymap.keysOf('overview')[0] ?? ':']: 'overview',
        };
    return {
      left: Object.entries(hints).flatMap(([key, does]): Span[] => [
        { text: key },
        { text: ` ${does}  `, tone: 'quiet' },
      ]),
      right: [...more(theme.glyphs.up, above), ...more(theme.glyphs.down, below)],
      rightFirst: true,
      ends: [MARGIN, MARGIN],
    };
  }
}

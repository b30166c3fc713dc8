import type { AgentInfo } from '../../protocol/agent';
import { type Row, type Span, column, widthOf } from './line';
import { needCounts } from './status';
import type { Theme } from './theme';

export interface Tab {
  name: string;
  agents: AgentInfo[];
  current: boolean;
  click: () => void;
}

export interface StatusLine {
  width: number;
  /** None while there is only one project. */
  tabs: Tab[];
  page: number;
  pages: number;
  /** Such as `zoomed` or `2 hidden`. */
  facts: string[];
  /** One for each host that is not connected. */
  hosts: Span[];
  waiting: number;
  /** The keys, prefix included, of the help and of the next agent that needs the person. */
  helpKey: string;
  attentionKey: string;
  run: (action: string) => void;
  toast: Span | undefined;
}

const NAME_COLS = { long: 24, short: 10 };

/** The tabs in full, and then in shorter and shorter forms. */
function tabForms(tabs: Tab[], theme: Theme): Span[][] {
  const spansOf = (
    { name, agents, current, click }: Tab,
    most: number,
    counted: boolean,
  ): Span[] => {
    const text = ` ${column(name, most, theme.glyphs.ellipsis).trimEnd()}`;
    const total = most === NAME_COLS.long ? ` ${agents.length}` : '';
    const label: Span[] = current
      ? [{ text: `${text}${total} `, tone: 'accent', inverse: true, bold: true }]
      : [{ text }, { text: total, tone: 'quiet' }];
    const counts = counted ? needCounts(agents, theme) : [];
    const end: Span = {
      text: `${current && !counts.length ? '' : ' '}${theme.glyphs.divider}`,
      tone: 'quiet',
    };
    return [...label, ...counts, end].map((span) => ({ ...span, click }));
  };
  return [
    tabs.flatMap((tab) => spansOf(tab, NAME_COLS.long, true)),
    tabs.flatMap((tab) => spansOf(tab, NAME_COLS.short, true)),
    tabs.flatMap((tab) => spansOf(tab, NAME_COLS.short, false)),
    tabs.flatMap((tab) => (tab.current ? spansOf(tab, NAME_COLS.short, true) : [])),
    [],
  ];
}

export function statusRow(line: StatusLine, theme: Theme): Row {
  const { width, page, pages, facts, hosts, waiting, toast, run } = line;
  const { glyphs } = theme;
  const openHelp = () => run('help');
  const help: Span[] = [
    { text: line.helpKey, click: openHelp },
    { text: ' help ', tone: 'quiet', click: openHelp },
  ];
  const place: Span[] = [
    {
      text: ` page ${page + 1}/${pages}`,
      tone: pages > 1 ? 'plain' : 'quiet',
      click: () => run('next_page'),
    },
  ];
  if (waiting) {
    const text = `  ${glyphs.blocked} ${waiting} ${waiting === 1 ? 'needs' : 'need'} you`;
    place.push({ text, tone: 'warning', bold: true, click: () => run('attention') });
  }
  const key: Span[] = waiting ? [{ text: ` (${line.attentionKey})`, tone: 'quiet' }] : [];
  const rest: Span[] = [
    ...hosts.flatMap((host): Span[] => [{ text: ` ${glyphs.dot} `, tone: 'quiet' }, host]),
    ...facts.map((fact): Span => ({ text: ` ${glyphs.dot} ${fact}`, tone: 'quiet' })),
    toast ? { ...toast, text: `  ${toast.text} ` } : { text: ' ' },
  ];
  const left = tabForms(line.tabs, theme)
    .flatMap((tabs) => [key, []].map((hint) => [...tabs, ...place, ...hint, ...rest]))
    .find((spans) => widthOf([...spans, ...help]) <= width);
  if (left) return { left, right: help };
  // The toast comes first when there is no room for everything.
  return toast ? { left: [{ text: ' ' }, toast] } : { left: [...place, ...rest], right: help };
}

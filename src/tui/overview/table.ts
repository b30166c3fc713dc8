// The overview's row for each agent.
import type { Resources } from '../../client/resources';
import { formatAddress } from '../../protocol/address';
import type { AgentInfo } from '../../protocol/agent';
import { type Row, type Span, column, widthOf } from '../chrome/line';
import {
  USUAL_STATUS_COLS,
  ageText,
  changeSpans,
  headlineSpans,
  needOf,
  statusSpan,
} from '../chrome/status';
import type { Theme } from '../chrome/theme';
import { pointerSpan } from '../dialogs/list';
import { clamp } from '../layout/rect';

/** From these widths on a row has the figures, the changed lines, and a word for its status. */
const FROM_COLS = { figures: 126, changes: 70, statusWord: 56 };
const MOST_NAME_COLS = 28;
const FIGURE_COLS = 8;
const HEADINGS = ['context', 'tokens', 'cost', 'cpu', 'memory'];

/** Made when it is first needed, since that takes a tenth as long as the TUI's whole start. */
let compactFormat: Intl.NumberFormat | undefined;

function compact(count: number): string {
  compactFormat ??= new Intl.NumberFormat('en', {
    notation: 'compact',
    maximumSignificantDigits: 3,
  });
  return compactFormat.format(count);
}

/** In the order of `HEADINGS`. What is not known is empty. */
function figuresOf({ usage }: AgentInfo, resources: Resources | undefined): string[] {
  const { contextPercent, inputTokens, outputTokens, costUsd } = usage;
  const tokens =
    inputTokens === null && outputTokens === null ? null : (inputTokens ?? 0) + (outputTokens ?? 0);
  const megabytes = resources && resources.memoryBytes / 2 ** 20;
  return [
    contextPercent === null ? '' : `${Math.round(contextPercent)}%`,
    tokens === null ? '' : compact(tokens),
    costUsd === null ? '' : `$${costUsd.toFixed(2)}`,
    resources ? `${Math.round(resources.cpuPercent)}%` : '',
    megabytes === undefined
      ? ''
      : megabytes < 1000
        ? `${Math.ceil(megabytes)} MB`
        : `${(megabytes / 1024).toFixed(1)} GB`,
  ];
}

/** Columns that are measured once for all agents. */
export class Table {
  private readonly cols: { name: number; status: number; changes: number };

  constructor(
    agents: AgentInfo[],
    private readonly width: number,
    private readonly resources: Map<string, Resources>,
    private readonly theme: Theme,
  ) {
    const widest = (spansOf: (agent: AgentInfo) => Span[]) =>
      Math.max(0, ...agents.map((agent) => widthOf(spansOf(agent))));
    const name = widest((agent) => [{ text: formatAddress(agent) }]);
    const status = widest((agent) => [statusSpan(agent, theme)]);
    this.cols = {
      name: clamp(name, 5, Math.min(MOST_NAME_COLS, Math.floor(width / 3))),
      status: width < FROM_COLS.statusWord ? 1 : Math.max(status, USUAL_STATUS_COLS),
      changes: width < FROM_COLS.changes ? 0 : widest(changeSpans),
    };
  }

  get hasFigures(): boolean {
    return this.width >= FROM_COLS.figures;
  }

  get heading(): Row {
    return {
      right: [{ text: HEADINGS.map((text) => text.padStart(FIGURE_COLS)).join(''), tone: 'quiet' }],
    };
  }

  /** The figures in words, for where they have no columns. */
  describe(agent: AgentInfo): string[] {
    return figuresOf(agent, this.resources.get(agent.id)).flatMap((text, index) =>
      text ? `${HEADINGS[index]} ${text}` : [],
    );
  }

  row(agent: AgentInfo, chosen: boolean, now: number): Row {
    const { theme, cols } = this;
    const status = statusSpan(agent, theme);
    const changes = cols.changes ? changeSpans(agent) : [];
    const figures = this.hasFigures ? figuresOf(agent, this.resources.get(agent.id)) : [];
    return {
      left: [
        pointerSpan(chosen, theme),
        {
          text: `${column(formatAddress(agent), cols.name, theme.glyphs.ellipsis)}  `,
          bold: needOf(agent) !== undefined,
        },
        { ...status, text: status.text.slice(0, cols.status).padEnd(cols.status) },
        { text: `${ageText(agent, now).padStart(4)}  `, tone: 'quiet' },
        ...changes,
        { text: ' '.repeat(cols.changes && cols.changes + 2 - widthOf(changes)) },
        ...headlineSpans(agent, theme),
      ],
      right: [{ text: figures.map((text) => text.padStart(FIGURE_COLS)).join('') }],
      rightFirst: true,
      chosen,
    };
  }
}

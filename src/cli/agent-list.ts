// The two forms of `agents ls`: one for people, and one whose columns scripts rely on.
import { formatAddress } from '../protocol/address';
import type { AgentInfo } from '../protocol/agent';
import { MIB } from '../protocol/limits';
import { headline, shownStatus, type ShownStatus } from '../protocol/status';
import { formatAge } from '../protocol/text';
import type { Style } from './colour';
import { printTable, type Cell } from './table';

/** With `--resources`, each has both fields, which are null where nothing can be measured. */
export type Listed = AgentInfo & { cpuPercent?: number | null; memoryBytes?: number | null };

export const STATUS_LOOK: Record<ShownStatus, [mark: string, style?: Style]> = {
  starting: ['◌'],
  working: ['●', 'cyan'],
  blocked: ['▲', 'yellow'],
  failed: ['✗', 'red'],
  done: ['✓', 'green'],
  idle: ['○'],
  running: ['▸'],
  exited: ['■', 'dim'],
  gone: ['□', 'yellow'],
  unreachable: ['×', 'yellow'],
};

const USUAL_COLS = 80;

export function printPlain(agents: Listed[]): Promise<void> {
  const noteOf = ({ hold, failure, notice }: Listed) =>
    hold?.reason ?? (failure ? `failed: ${failure}` : notice);
  const headings = [
    'NAME',
    'KIND',
    'STATUS',
    'COMPOSER',
    'HELD',
    'PID',
    ...resourceHeadings(agents),
    'FOLDER',
  ];
  const rows = agents.map((agent) => [
    formatAddress(agent),
    agent.kind,
    withExitCode(agent.status, agent),
    agent.composer,
    String(agent.held),
    String(agent.pid ?? '-'),
    ...resourceCells(agent),
    agent.branch ? `${agent.cwd} (${agent.branch})` : agent.cwd,
    noteOf(agent) ?? '',
  ]);
  return printTable([...headings, agents.some(noteOf) ? 'NOTE' : ''], rows);
}

/** By project, and never wider than the terminal. */
export function printGrouped(agents: Listed[]): Promise<void> {
  const changed = agents.some(({ changes }) => changes?.files);
  const rowOf = (agent: Listed): Cell[] => {
    const { kind, since, changes, held } = agent;
    const status = shownStatus(agent);
    const [mark, style] = STATUS_LOOK[status];
    const line = [held > 0 && `(${held} held)`, headline(agent) || agent.hold?.reason];
    return [
      `  ${formatAddress(agent)}`,
      kind,
      { text: `${mark} ${withExitCode(status, agent)}`, style },
      formatAge(Date.now() - since),
      ...resourceCells(agent),
      ...(changed ? [changes?.files ? `+${changes.added} -${changes.removed}` : ''] : []),
      { text: line.filter(Boolean).join(' '), style: agent.needsYou ? undefined : 'dim' },
    ];
  };
  const projects = new Set(agents.map(({ project }) => project));
  const rows = [...projects].flatMap((project) => [
    project ?? 'no project',
    ...agents.filter((agent) => agent.project === project).map(rowOf),
  ]);
  const headings = [
    '  NAME',
    'KIND',
    'STATUS',
    'AGE',
    ...resourceHeadings(agents),
    ...(changed ? ['LINES'] : []),
    '',
  ];
  return printTable(headings, rows, process.stdout.columns || USUAL_COLS);
}

function withExitCode(status: ShownStatus, { exitCode }: Listed): string {
  return status === 'exited' && exitCode !== null ? `${status} ${exitCode}` : status;
}

function resourceHeadings([first]: Listed[]): string[] {
  return first?.cpuPercent === undefined ? [] : ['CPU', 'MEMORY'];
}

function resourceCells({ cpuPercent, memoryBytes }: Listed): string[] {
  if (cpuPercent === undefined) return [];
  if (cpuPercent === null) return ['-', '-'];
  return [`${Math.round(cpuPercent)}%`, `${Math.round((memoryBytes ?? 0) / MIB)}M`];
}

// What we ask tmux about its panes and clients, and what the answers mean.
import type { Size } from '../../../protocol/agent';

/** Each format by the name that we give its value. Only the last may hold a `|`. */
const PANE = {
  id: 'pane_id',
  server: 'pid',
  serverStart: 'start_time',
  session: 'session_id',
  sessionActivity: 'session_activity',
  window: 'window_id',
  windowPanes: 'window_panes',
  sizeRule: 'window-size',
  windowCols: 'window_width',
  windowRows: 'window_height',
  cols: 'pane_width',
  rows: 'pane_height',
  pid: 'pane_pid',
  tty: 'pane_tty',
  dead: 'pane_dead',
  deadStatus: 'pane_dead_status',
  inMode: 'pane_in_mode',
  synchronized: 'pane_synchronized',
  inputOff: 'pane_input_off',
  alternate: 'alternate_on',
  label: 's/[|]/-/:#{?automatic-rename,#{session_name},#{window_name}}',
  folder: 'pane_current_path',
};
const CLIENT = {
  flags: 'client_flags',
  activity: 'client_activity',
  session: 'session_id',
  pane: 'pane_id',
};

/** One pane in one session. A window can be in several sessions. */
export type PaneFacts = Record<keyof typeof PANE, string>;
export type ClientFacts = Record<keyof typeof CLIENT, string>;

export const PANE_FORMAT = formatOf(PANE);
export const LIST_CLIENTS = `list-clients -F ${formatOf(CLIENT)}`;
/** tmux announces none of these. It looks at a subscription once a second, and says when it differs. */
export const SUBSCRIBE = `refresh-client -B 'agents:%*:#{pane_pid}#{pane_dead}#{pane_synchronized}#{pane_input_off}#{alternate_on}'`;

export function formatOf(formats: Record<string, string>): string {
  return `'${Object.values(formats)
    .map((format) => `#{${format}}`)
    .join('|')}'`;
}

/** A folder's name can hold a line break, and the lines that come of that are left out. */
export function parseFacts<T extends object>(
  formats: T,
  lines: string[] = [],
): Record<keyof T, string>[] {
  const names = Object.keys(formats);
  return lines.flatMap((line) => {
    const values = Buffer.from(line, 'latin1').toString().split('|');
    if (values.length < names.length) return [];
    values.push(values.splice(names.length - 1).join('|'));
    return Object.fromEntries(names.map((name, at) => [name, values[at]])) as Record<
      keyof T,
      string
    >;
  });
}

export function parsePanes(lines?: string[]): PaneFacts[] {
  return parseFacts(PANE, lines).filter(({ id }) => /^%\d+$/.test(id));
}

/** Leaves out the clients that only follow, as ours do. iTerm2 is in control mode too, and counts. */
export function parsePeople(lines?: string[]): ClientFacts[] {
  const follows = ({ flags }: ClientFacts) =>
    flags.includes('control-mode') && flags.includes('ignore-size');
  return parseFacts(CLIENT, lines).filter((client) => !follows(client));
}

export function sizeOf({ cols, rows }: Pick<PaneFacts, 'cols' | 'rows'>): Size {
  return { cols: Number(cols), rows: Number(rows) };
}

/** The same for as long as the pane is there, whatever runs in it. A new server counts its panes from 0 again. */
export function placeOf({ server, serverStart, id }: PaneFacts): string {
  return `${server}.${serverStart}.${id.slice(1)}`;
}

/** Why tmux would not give keys to this pane's program, and to it alone. */
export function refusalOf({ inMode, synchronized, inputOff }: PaneFacts): string | undefined {
  if (inMode !== '0') return "the pane is in tmux's copy mode";
  if (synchronized === '1')
    return 'tmux would send the keys to other panes too (synchronize-panes)';
  return inputOff === '1' ? 'tmux has turned off input to the pane' : undefined;
}

// Hooks as a manifest describes them: what a launch gets, and what the program's events mean.
import type { Hooks, Launch, Report } from './hooks';
import { isAmong, type Names } from './pattern';

export const REPORT_FIELDS = [
  'turn',
  'prompt',
  'answer',
  'reason',
  'question',
  'conversation',
] as const;

/**
 * In any text here, `{hook}` stands for the shell command that takes an event on stdin, and
 * `{folder}` for the folder that `files` are put in.
 */
export interface HooksDescription {
  args?: string[];
  env?: Record<string, string>;
  /** By name. A table is written as JSON. */
  files?: Record<string, string | object>;
  /** Subcommands and options with which it is left as it is. */
  skip?: Names;
  /** The field of an event that holds its name, and what each name stands for. */
  event?: string;
  events?: Record<string, Report['event']>;
  /** Where an event has each fact. `a.b` is the field `b` of the field `a`. */
  fields?: Partial<Record<(typeof REPORT_FIELDS)[number], string>>;
}

function textAt(payload: unknown, path: string): string | undefined {
  const value = path
    .split('.')
    .reduce((outer, name) => (Object(outer) as Record<string, unknown>)[name], payload);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

function attach({ args = [], env = {}, files = {}, skip }: HooksDescription, launch: Launch) {
  const { hook, folder } = launch;
  const isSkipped = (arg: string, at: number) => (!at || arg.startsWith('-')) && isAmong(skip, arg);
  if (launch.mcp) throw new Error('its manifest has no way to do that');
  if (!hook || launch.args.some(isSkipped)) return undefined;
  const fill = (text: string) =>
    text.replace(/\{(hook|folder)\}/g, (_, name) => (name === 'hook' ? hook : folder));
  const written = (content: string | object) =>
    typeof content === 'string'
      ? fill(content)
      : JSON.stringify(content, (_, it: unknown) => (typeof it === 'string' ? fill(it) : it));
  const each = (table: Record<string, string | object>) =>
    Object.fromEntries(Object.entries(table).map(([name, it]) => [name, written(it)]));
  return { args: [...args.map(fill), ...launch.args], env: each(env), files: each(files) };
}

export function describedHooks(description: HooksDescription): Hooks {
  const { event: field = 'event', fields = {} } = description;
  const events = new Map(Object.entries(description.events ?? {}));
  return {
    attach: (launch) => attach(description, launch),
    decoder: () => (payload) => {
      const event = events.get(textAt(payload, field) ?? '');
      if (!event) return undefined;
      const report: Report = { event };
      for (const name of REPORT_FIELDS) report[name] = textAt(payload, fields[name] ?? name);
      return report;
    },
  };
}

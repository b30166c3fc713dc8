// Reads the TOML files that people write, and says exactly where one is wrong.
import { readFileSync, statSync } from 'node:fs';
import { parse, TomlError } from 'smol-toml';
import * as z from 'zod';
import { AgentsError, codeOf, messageOf } from '../protocol/errors';
import { KIB, MAX_TOML_BYTES } from '../protocol/limits';
import { suggest } from './near-miss';
import { lineOf, valueAt } from './toml-lines';

/** An error is one line, on a status bar too. */
const MAX_QUOTED_LENGTH = 60;

const TYPE_NAMES: Record<string, string> = {
  boolean: 'true or false',
  string: 'text in quotes',
  int: 'a whole number',
  number: 'a whole number',
  array: 'a list in [ ]',
};

/** A table in which an unknown key is an error that suggests the right one. */
export function table<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `unknown key; ${suggest(issue.keys[0] ?? '', Object.keys(shape))}`
        : undefined,
  });
}

/** A list, in which a single value needs no brackets. */
export function listOf<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value): unknown => (Array.isArray(value) ? value : [value]), z.array(item));
}

/** Text of which `complain` finds nothing to say. */
export function checkedText(complain: (text: string) => string | undefined) {
  return z.string().superRefine((text, context) => {
    const message = complain(text);
    if (message) context.addIssue({ code: 'custom', message });
  });
}

/** The text of a file, with line feeds for its line ends. Nothing if there is no such file. */
export function readText(file: string): string | undefined {
  try {
    const stats = statSync(file);
    // Reading a pipe would never end.
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > MAX_TOML_BYTES)
      throw new Error(`it is over the limit of ${MAX_TOML_BYTES / KIB} KiB`);
    const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
    return text.replaceAll('\r\n', '\n');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    const notUtf8 = codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA';
    const cause = notUtf8 ? 'it is not UTF-8; save it as that' : messageOf(error);
    throw new AgentsError('failed', `cannot read ${file}: ${cause}`);
  }
}

/** Why a file's content is refused. `brief` leaves out the file's path, for where room is short. */
export class TomlMistake extends AgentsError {
  readonly brief: string;

  constructor(file: string, line: number, complaint: string) {
    const brief = `line ${line}: ${complaint}`;
    super('failed', `${file}, ${brief}`);
    this.brief = brief;
  }
}

/** Throws the file's first mistake. */
export function parseToml<T>(file: string, text: string, schema: z.ZodType<T>): T {
  const document = parseSyntax(file, text);
  const { data, error } = schema.safeParse(document, { error: describeIssue });
  if (!error) return data;
  // A misspelt key also leaves the right one missing, and it is the better thing to report.
  const issue = error.issues.find(({ code }) => code === 'unrecognized_keys') ?? error.issues[0];
  const unknown = issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [];
  const path = [...(issue?.path ?? []), ...unknown];
  const key = path.filter((part) => typeof part === 'string').join('.');
  // An index into text is the list that `listOf` made of it.
  const written =
    typeof valueAt(document, path.slice(0, -1)) === 'string' ? path.slice(0, -1) : path;
  throw new TomlMistake(file, lineOf(text, written), `${shorten(key)}: ${issue?.message}`);
}

function parseSyntax(file: string, text: string): unknown {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split('\n', 1).join().replace('Invalid TOML document: ', '');
    const source = text.split('\n')[error.line - 1]?.trim() ?? '';
    throw new TomlMistake(file, error.line, `${shorten(source)}: ${cause}${syntaxAdvice(source)}`);
  }
}

function syntaxAdvice(source: string): string {
  if (/[“”‘’]/.test(source)) return '; use straight quotes';
  if (/[^\S \t]|\p{Cf}/u.test(source)) return '; the line holds an invisible or no-break character';
  if (/"[^"]*\\/.test(source)) return "; text with a backslash goes in 'single quotes'";
  if (/=\s*(true|false|yes|no|on)\s*$/i.test(source)) return '; a switch is true or false';
  return /^[^="']*=\s*[^\s"'[{\d]/.test(source) ? '; text goes in quotes' : '';
}

function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return 'this key is missing';
  const given = shorten(JSON.stringify(issue.input));
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${TYPE_NAMES[issue.expected] ?? 'a table'}, not ${given}`;
    case 'invalid_value':
      return `cannot be ${given}; ${suggest(given.replaceAll('"', ''), issue.values.map(String))}`;
    case 'too_big':
      return `${given} is over the limit of ${issue.maximum}`;
    case 'too_small':
      return issue.origin === 'number' ? `must be at least ${issue.minimum}` : 'must not be empty';
    case 'invalid_key':
      return issue.issues[0]?.message;
    default:
      return undefined;
  }
}

function shorten(text: string): string {
  return text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}...` : text;
}

// The `[kinds.NAME]` tables of the config file, which are manifests. docs/manifests.md has each key.
import * as z from 'zod';
import { manifestOf, MANIFESTS } from '../kinds';
import { REPORT_FIELDS } from '../kinds/described-hooks';
import type { UserKinds } from '../kinds/kind';
import { isFoundIn } from '../kinds/pattern';
import { messageOf } from '../protocol/errors';
import { checkKeyName } from './key-check';
import { suggest } from './near-miss';
import { checkedText, listOf, table } from './toml-file';

/** No program needs longer for anything, and a person's keys may wait meanwhile. */
const MAX_WAIT_MS = 60_000;
/** Each is tried on every process that gets a terminal. */
const MAX_KINDS = 200;

type Camel<Key> = Key extends `${infer A}_${infer B}` ? `${A}${Capitalize<Camel<B>>}` : Key;
type CamelKeys<T> = { [Key in keyof T as Camel<Key>]: T[Key] };

/** A table in which every key may be left out. TOML's `a_b` becomes the code's `aB`. */
function fields<Shape extends z.ZodRawShape>(shape: Shape) {
  return table(shape)
    .partial()
    .transform((given) => {
      const camel = (key: string) => key.replace(/_(.)/g, (_, next: string) => next.toUpperCase());
      const entries = Object.entries(given).map(([key, value]) => [camel(key), value] as const);
      return Object.fromEntries(entries) as CamelKeys<typeof given>;
    });
}

/** `false` is no table, so a union would hide which key of a table is wrong. */
function orFalse<Table extends z.ZodType>(schema: Table) {
  const wrapped = z.preprocess((value) => (value === false ? null : value), schema.nullable());
  return wrapped.transform((value) => value ?? (false as const));
}

function checkPattern(pattern: string): string | undefined {
  try {
    new RegExp(pattern, 'u');
  } catch (error) {
    return messageOf(error);
  }
  return isFoundIn([''], pattern) ? 'matches every line, even an empty one' : undefined;
}

const Word = z.string().min(1);
const Words = listOf(Word);
const Names = Words.transform((words) => words.join(' '));
const Pattern = checkedText(checkPattern);
const Milliseconds = z.int().min(0).max(MAX_WAIT_MS);
const FileName = checkedText((name) =>
  /^\/|(^|\/)\.{0,2}(\/|$)/.test(name) ? 'must be a path within {folder}' : undefined,
);

const Presses = table({
  key: checkedText(checkKeyName),
  at_most: z.int().min(1).max(10).default(1),
  gap_ms: Milliseconds.default(300),
}).transform(({ key, at_most, gap_ms }) => ({ key, atMost: at_most, gapMs: gap_ms }));

const Submit = fields({
  paste: z.enum(['whole', 'pieces', 'by-mode']),
  enter_gap_ms: Milliseconds,
  turn_lag_ms: Milliseconds,
  settle_ms: Milliseconds,
  starts_late: z.boolean(),
  patience_ms: Milliseconds,
  interrupt: Presses,
  clear: Presses,
  command_prefixes: z.string(),
  command_words: listOf(Word.toLowerCase()),
});

const Hooks = fields({
  args: Words,
  env: z.record(Word, z.string()),
  files: z.record(FileName, z.union([z.string(), z.record(z.string(), z.unknown())])),
  skip: Names,
  event: Word,
  events: z.record(Word, z.enum(['session', 'start', 'tool', 'blocked', 'stop', 'failed'])),
  fields: z.partialRecord(z.enum(REPORT_FIELDS), Word),
});

const Resume = fields({
  by_id: Words.refine((words) => words.join().includes('{id}'), 'must hold {id}'),
  latest: Words,
  nothing_to_continue: Pattern,
  transcript_row: Pattern,
  store_variables: Words,
  switches: Names,
  lists: Names,
  naming: Names,
  naming_command: Word,
  inexact: Names,
  dropped: Names,
  own_worktree: Names,
  batch: Names,
  keeps_words: z.boolean(),
});

const Manifest = fields({
  extends: Word,
  command: Words.refine((words) => words.length > 0, 'must not be empty'),
  tested: Word,
  approves_tools: z.boolean(),
  ask_args: Words,
  model_option: Word,
  finder: z.enum(['line', 'rules', 'gutter', 'box']),
  prompt: Pattern,
  continuation: Pattern,
  hidden_cursor: z.boolean(),
  sidebar: z.boolean(),
  placeholder: Pattern,
  suggestions: z.boolean(),
  working: Pattern,
  shell_mode: Pattern,
  draft_hint: Pattern,
  failure: Pattern,
  blocked: Pattern,
  picker: Pattern,
  choices: listOf(z.enum(['numbered', 'pointed', 'lettered'])),
  dialog_top: Pattern,
  submit: Submit,
  hooks: orFalse(Hooks),
  resume: orFalse(Resume),
});

/** Code that reads a screen takes only `working` and `blocked`. */
const FINDER_FIELDS = [
  'continuation',
  'hiddenCursor',
  'sidebar',
  'placeholder',
  'suggestions',
  'shellMode',
  'draftHint',
  'failure',
  'picker',
  'choices',
  'dialogTop',
] as const;

/** What is wrong with a kind once it has all that it inherits: the key's path, and why. */
function mistakeIn(name: string, kinds: UserKinds): [string[], string] | undefined {
  const manifest = manifestOf(name, kinds);
  if (!manifest) {
    const base = kinds[name]?.extends ?? '';
    if (Object.hasOwn(kinds, base) || MANIFESTS.has(base))
      return [['extends'], 'leads back to this kind, or to one that does not exist'];
    const others = [...MANIFESTS.keys(), ...Object.keys(kinds).filter((it) => it !== name)];
    return [['extends'], `cannot be "${base}"; ${suggest(base, others)}`];
  }
  const { command, prompt, finder = 'line', resume, hooks } = manifest;
  const missing = 'this key is missing';
  if (!command) return [['command'], missing];
  if (prompt === undefined && (finder === 'line' || finder === 'gutter'))
    return [['prompt'], missing];
  if (resume && !resume.byId) return [['resume', 'by_id'], missing];
  if (hooks && !('attach' in hooks) && !hooks.events) return [['hooks', 'events'], missing];
  const unused = FINDER_FIELDS.find((field) => manifest[field] !== undefined);
  if (typeof finder === 'function' && unused) {
    const key = unused.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    return [[key], 'has no effect while code reads this kind; give it a finder too'];
  }
  return undefined;
}

export const KindTables: z.ZodType<UserKinds> = z
  .record(z.string(), Manifest)
  .refine((kinds) => Object.keys(kinds).length <= MAX_KINDS, {
    error: `there can be at most ${MAX_KINDS}`,
    abort: true,
  })
  .superRefine((kinds, context) => {
    for (const name of Object.keys(kinds)) {
      const [path, message] = mistakeIn(name, kinds) ?? [];
      if (path) context.addIssue({ code: 'custom', path: [name, ...path], message });
    }
  });

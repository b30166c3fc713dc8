import * as z from 'zod';
import { MAX_SCROLLBACK_ROWS } from '../protocol/limits';
import { checkKeyName } from './key-check';
import { KindTables } from './kind-tables';
import { nearMiss } from './near-miss';
import { checkedText, listOf, parseToml, readText, table } from './toml-file';

/** Keys have tmux's names. */
const Keys = listOf(checkedText(checkKeyName));

const SETTINGS = {
  prefix: Keys.refine((keys) => keys.length > 0, 'must not be empty').default(['C-]', 'C-\\']),
  scrollback: z.int().min(0).max(MAX_SCROLLBACK_ROWS).default(10_000),
  store_scrollback: z.boolean().default(true),
  auto_resume: z.boolean().default(true),
  escalate_after: z.number().min(0).max(86_400).default(60),
  hooks: z.boolean().default(true),
  mouse: z.boolean().default(true),
  notifications: z.enum(['auto', 'bell', 'osc9', 'osc777', 'off']).default('auto'),
  theme: z.enum(['auto', 'dark', 'light', 'plain']).default('auto'),
};

const Argv = z
  .array(z.string().regex(/^[^\0]*$/))
  .refine(([program]) => program, 'must name a program')
  .optional();

/** What the broker runs when an event of that type happens. */
const OnEvent = table({
  blocked: Argv,
  done: Argv,
  failed: Argv,
  exited: Argv,
  held: Argv,
  escalated: Argv,
});

/** A program that a key opens beside the focused agent. Text is for `sh`, and a list is run as it is. */
const UserCommand = table({
  key: Keys.default([]),
  command: z.preprocess(
    (command): unknown =>
      command && typeof command === 'string' ? ['sh', '-c', command] : command,
    z.array(z.string(), { error: 'must be a command line in quotes, or a list of words' }).min(1),
  ),
  side: z.enum(['right', 'down']).default('right'),
});

/** The actions belong to the TUI. Without their names, any name in `[keys]` passes. */
function configSchema(actions?: readonly string[]) {
  const ActionName = checkedText((name) => checkAction(name, actions));
  return table({
    ...SETTINGS,
    on: OnEvent.default({}),
    /** An action's name, and the key or keys that run it after the prefix. */
    keys: z.record(ActionName, Keys).default({}),
    commands: z.record(z.string(), UserCommand).default({}),
    kinds: KindTables.default({}),
  });
}

export type Config = z.infer<ReturnType<typeof configSchema>>;

export const DEFAULT_CONFIG: Config = configSchema().parse({});

function checkAction(name: string, actions?: readonly string[]): string | undefined {
  if (actions?.includes(name)) return undefined;
  if (Object.hasOwn(SETTINGS, name)) return 'this is a setting, so it goes above the first [table]';
  if (!actions) return undefined;
  const meant = nearMiss(name, actions);
  return `unknown action; ${meant ? `did you mean "${meant}"?` : 'docs/keys.md lists them'}`;
}

export function parseConfig(file: string, text: string, actions?: readonly string[]): Config {
  return parseToml(file, text, configSchema(actions));
}

/** A file that is not there gives the defaults. */
export function loadConfig(file: string, actions?: readonly string[]): Config {
  return parseConfig(file, readText(file) ?? '', actions);
}

import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { AgentsError, codeOf, messageOf } from '../protocol/errors';
import { MAX_SCROLLBACK_ROWS } from '../protocol/limits';

const Config = z.strictObject({
  /** Keys have tmux's names. */
  prefix: z
    .union([z.string().transform((key) => [key]), z.array(z.string()).min(1)])
    .default(['C-]', 'C-\\']),
  scrollback: z.int().min(0).max(MAX_SCROLLBACK_ROWS).default(10_000),
  auto_resume: z.boolean().default(true),
  hooks: z.boolean().default(true),
  mouse: z.boolean().default(true),
  notifications: z.enum(['auto', 'bell', 'osc9', 'osc777', 'off']).default('auto'),
  theme: z.enum(['auto', 'dark', 'light', 'plain']).default('auto'),
  /** An action's name, and the key or keys that run it after the prefix. */
  keys: z
    .record(z.string(), z.union([z.string().transform((key) => [key]), z.array(z.string())]))
    .default({}),
  kinds: z
    .record(z.string(), z.strictObject({ command: z.string(), prompt: z.string() }))
    .default({}),
});
export type Config = z.infer<typeof Config>;

export const DEFAULT_CONFIG: Config = Config.parse({});

export function loadConfig(file: string): Config {
  try {
    return Config.parse(parse(new TextDecoder().decode(readFileSync(file))));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return DEFAULT_CONFIG;
    throw new AgentsError('failed', `${file}: ${messageOf(error)}`);
  }
}

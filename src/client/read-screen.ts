import { printable } from '../protocol/text';
import type { Located } from './fleet';

export interface ReadOptions {
  lines?: number;
  ansi?: boolean;
}

/** Colours, attributes and links: the sequences that `--ansi` may print. */
const STYLING = /(\x1b\[[\d:;]*m|\x1b\]8;[^\p{Cc}]*(?:\x07|\x1b\\))/u;

/** An agent's screen, safe to print whichever host it came from. */
export async function readScreen(
  { broker, agent }: Located,
  options: ReadOptions,
): Promise<string> {
  const { text } = await broker.call('read', { agent, ...options });
  if (!options.ansi) return printable(text);
  return text
    .split(STYLING)
    .map((part, index) => (index % 2 ? part : printable(part)))
    .join('');
}

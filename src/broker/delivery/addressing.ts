// Which program a message is for. Prose that was meant for an agent must never reach a shell.
import type { Kind } from '../../kinds/kind';
import { unknown } from '../../kinds/unknown';
import type { Message } from './message';

export interface Occupants {
  /** What has the terminal now. */
  kind: Pick<Kind, 'name' | 'isAgent'>;
  /** The kind of the latest coding agent that had it. */
  lastAgent?: string;
}

/** The kind that a message sent now is addressed to. */
export function addressee({ kind, lastAgent }: Occupants, raw = false): string {
  return kind.isAgent || raw ? kind.name : (lastAgent ?? kind.name);
}

/** Why the message is not for what has the terminal now, if it is not. */
export function misaddressed(
  { kind, lastAgent }: Occupants,
  message: Pick<Message, 'kind' | 'raw'>,
): string | undefined {
  if (!kind.isAgent && lastAgent !== undefined && !message.raw) {
    return `${lastAgent} has exited, and only a --raw message goes to the shell`;
  }
  // A wrapper script is of no known kind until the agent behind it has started.
  if (message.kind === kind.name || (message.kind === unknown.name && kind.isAgent)) return;
  return `it was addressed to ${message.kind}, and ${kind.name} has the terminal`;
}

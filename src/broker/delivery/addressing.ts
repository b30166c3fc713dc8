// Which program a message is for. Prose that was meant for an agent must never reach a shell.
import type { Kind } from '../../kinds/kind';
import { unknown } from '../../kinds/unknown';
import type { Message } from './message';

export interface Occupants {
  /** What has the terminal now. */
  kind: Pick<Kind, 'name' | 'isAgent'>;
  /** The kind of the latest coding agent that had it. */
  lastAgent?: string;
  /** No program has shown an input line yet, so this one may only be launching another. */
  isLaunching: boolean;
}

export type Addressee = Pick<Message, 'kind' | 'orAgent'>;

/** Whom a message that is sent now is addressed to. */
export function addressee({ kind, lastAgent, isLaunching }: Occupants, raw = false): Addressee {
  if (kind.isAgent) return { kind: kind.name };
  if (lastAgent !== undefined) return { kind: raw ? kind.name : lastAgent };
  return { kind: kind.name, orAgent: isLaunching || kind.name === unknown.name };
}

/** Why the message is not for what has the terminal now, if it is not. */
export function misaddressed(
  { kind, lastAgent }: Occupants,
  message: Addressee & Pick<Message, 'raw'>,
): string | undefined {
  if (!kind.isAgent && lastAgent !== undefined && !message.raw) {
    return `${lastAgent} has exited, and only a --raw message goes to the shell`;
  }
  if (message.kind === kind.name || (message.orAgent && kind.isAgent)) return undefined;
  return `it was addressed to ${message.kind}, and ${kind.name} has the terminal`;
}

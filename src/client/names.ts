// Names that we choose for the person: a new agent's, and the one that they probably meant.
import { nearMiss } from '../config/near-miss';
import { formatAddress, isBox, LOCAL_HOST } from '../protocol/address';
import { AgentsError } from '../protocol/errors';
import type { Fleet } from './fleet';

/** Leaves room in a name for a number. */
const MAX_STEM_LENGTH = 58;

/** Any text as a valid name that is not taken: `claude`, then `claude-2`. */
export function freeName(text: string, taken: readonly string[]): string {
  const valid = text.normalize().replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '-');
  const stem =
    [...valid.replace(/^[\p{M}.-]+|-+$/gu, '')].slice(0, MAX_STEM_LENGTH).join('') || 'agent';
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem}-${number}`;
    if (!taken.includes(name)) return name;
  }
}

/** For "there is no agent named X", the same error with a near miss from any host. No box is asked. */
export async function withSuggestion(fleet: Fleet, error: unknown): Promise<unknown> {
  if (!(error instanceof AgentsError)) return error;
  const [, box, typed] = /^(?:on (\S+): )?there is no agent named (.+)$/.exec(error.message) ?? [];
  if (!typed) return error;
  const [local, hosts] = await Promise.all([
    fleet.local.call('list', {}),
    fleet.knownHosts(),
  ]).catch(() => [[], []] as const);
  const remembered = hosts
    .filter(isBox)
    .flatMap(({ name: host, agents }) => agents.map(({ name }) => ({ name, host })));
  const address = formatAddress({ name: typed, host: box ?? LOCAL_HOST });
  const others = [...local, ...remembered].filter((agent) => formatAddress(agent) !== address);
  const elsewhere = others.find(({ name }) => name === typed);
  const meant = elsewhere ? formatAddress(elsewhere) : nearMiss(address, others.map(formatAddress));
  return meant
    ? new AgentsError(error.code, error.message, `Did you mean ${meant}? ${error.hint ?? ''}`)
    : error;
}

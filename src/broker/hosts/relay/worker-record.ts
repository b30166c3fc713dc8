import * as z from 'zod';
import { kindOfCommand } from '../../../kinds';
import type { UserKinds } from '../../../kinds/kind';
import { AgentRecord, foundRecord } from '../../agent-record';
import { ModeDebt } from './delivery-mode';
import { Identity, isHeadless, type Listing } from './wire';

/** Relay starts every PTY at this size. */
const FIRST_SIZE = { cols: 80, rows: 24 };

export const WorkerRecord = z.object({
  agent: AgentRecord,
  identity: Identity,
  headless: z.boolean(),
  debt: ModeDebt,
});
export type WorkerRecord = z.infer<typeof WorkerRecord>;

/** What only the one who spawned a worker knows: Relay lists neither arguments nor folder. */
export type Launched = Pick<AgentRecord, 'command' | 'cwd' | 'kind' | 'kindIsExplicit'>;

export function recordOf(
  host: string,
  listing: Listing,
  kinds: UserKinds,
  launched?: Launched,
): WorkerRecord {
  const command = (listing.cli ?? listing.provider ?? '').trim().split(/\s+/);
  const kind = kindOfCommand(command, kinds).name;
  const found = foundRecord({ name: listing.name, host, command, kind, size: FIRST_SIZE });
  return {
    agent: {
      ...found,
      // One broker can be added under two names.
      instance: `${listing.generation ?? found.id}@${host}`,
      ...launched,
    },
    identity: Identity.parse(listing),
    headless: isHeadless(listing),
    debt: null,
  };
}

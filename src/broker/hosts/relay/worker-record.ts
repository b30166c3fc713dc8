import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { kindOfCommand } from '../../../kinds';
import type { UserKinds } from '../../../kinds/kind';
import { AgentRecord, nextCreatedAt } from '../../agent-record';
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
  const id = randomUUID();
  return {
    agent: {
      id,
      name: listing.name,
      host,
      createdAt: nextCreatedAt(),
      command,
      cwd: '',
      env: {},
      kind: kindOfCommand(command, kinds).name,
      kindIsExplicit: false,
      mcp: false,
      size: FIRST_SIZE,
      // One broker can be added under two names.
      instance: `${listing.generation ?? id}@${host}`,
      process: null,
      exit: null,
      conversation: null,
      answer: null,
      ...launched,
    },
    identity: Identity.parse(listing),
    headless: isHeadless(listing),
    debt: null,
  };
}

// What a keeper hands to the broker that it starts. The next release reads it, so only add to it.
import * as z from 'zod';
import { KEEPER_VARIABLE } from '../../config/owner';
import { privateDescriptors } from '../../system/child';
import { identify, ProcessIdentity } from '../../system/process-identity';

/** A running agent's open descriptors, and all that is needed to carry on with them. */
export const HeldAgent = z.object({
  instance: z.string(),
  terminal: z.object({
    master: z.int(),
    control: z.int(),
    tty: z.string(),
    process: ProcessIdentity,
  }),
  /** Empty while the disk has no room for one. */
  journal: z.array(z.int()),
  /** Opens the journal's notes. */
  key: z.string(),
});
export type HeldAgent = z.infer<typeof HeldAgent>;

export function descriptorsOf({ terminal, journal }: HeldAgent): number[] {
  return [terminal.master, terminal.control, ...journal];
}

export interface Inheritance {
  agents: HeldAgent[];
  /** The keeper that started this broker, unless it has been killed since. */
  keeper: ProcessIdentity | undefined;
  /** How many brokers in a row have ended before they were seen to work. */
  unproven: number;
  /** The entry of the installed build. This broker may be a copy of it. */
  installed: string;
  /** The exit status of the build that was asked for, if this broker is here because that failed. */
  failedStatus: string | undefined;
}

function take(name: string): string | undefined {
  const value = process.env[name];
  delete process.env[name];
  return value;
}

function inherit(): Inheritance | undefined {
  const [state, held, pid, unproven, installed = '', failedStatus] = [
    ...['', '_HELD', '_PID', '_UNPROVEN', '_INSTALLED', '_FAILED'],
    ...['_NODE', '_COPY', '_NEXT'],
  ].map((suffix) => take(KEEPER_VARIABLE + suffix));
  if (!state || !held) return undefined;
  const agents = z.array(HeldAgent).parse(JSON.parse(held));
  for (const descriptor of agents.flatMap(descriptorsOf)) privateDescriptors.add(descriptor);
  const keeper = process.ppid === Number(pid) ? identify(process.ppid) : undefined;
  return { agents, keeper, unproven: Number(unproven), installed, failedStatus };
}

/** Undefined in a broker that a command has started. Taken at once, so that no child gets any of it. */
export const INHERITANCE = inherit();

import * as z from 'zod';
import { AgentInfo, Name } from './agent';

/** A box with a broker of its own. Each client reaches it by its own `ssh`. */
export const SshHost = z.object({
  type: z.literal('ssh'),
  name: Name,
  target: z.string().regex(/^[^-]/, 'must not start with "-"'),
  /** An absolute path, for `ssh -F`. */
  config: z.string().optional(),
  /** How to run `agents` there, as shell text. */
  command: z.string().optional(),
});
export type SshHost = z.infer<typeof SshHost>;

/** An Agent Relay broker. Its workers are agents of the local broker. */
export const RelayHost = z.object({
  type: z.literal('relay'),
  name: Name,
  /** An absolute folder, or a URL. */
  target: z.string(),
  /** Only for a URL. It is stored, and no route gives it back. */
  key: z.string().optional(),
});
export type RelayHost = z.infer<typeof RelayHost>;

export const Host = z.discriminatedUnion('type', [SshHost, RelayHost]);
export type Host = z.infer<typeof Host>;

export const HostStatus = z.object({
  /** `locked`: it needs a password, a passphrase, a touch or a word on its host key. */
  state: z.enum(['connecting', 'connected', 'unreachable', 'locked']),
  /** Why it is not connected, on one line. */
  reason: z.string().nullable(),
});
export type HostStatus = z.infer<typeof HostStatus>;

/** `agents` are those that a client last saw there, to be listed while it is unreachable. */
export const KnownSshHost = SshHost.extend({ agents: z.array(AgentInfo) });
export type KnownSshHost = z.infer<typeof KnownSshHost>;

/** What the local broker can say of a host. */
export const KnownHost = z.discriminatedUnion('type', [
  KnownSshHost,
  RelayHost.omit({ key: true }).extend(HostStatus.shape),
]);
export type KnownHost = z.infer<typeof KnownHost>;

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

/** A box that is reached by a command such as `docker exec -i dev`. */
export const ExecHost = SshHost.pick({ name: true, command: true }).extend({
  type: z.literal('exec'),
  /** Shell text, to which the words to run there are added. */
  target: z.string().min(1),
  /** Where it was added. `docker compose` and a relative path depend on that. */
  folder: z.string(),
});
export type ExecHost = z.infer<typeof ExecHost>;

/** A host with a broker of its own. */
export const Box = z.discriminatedUnion('type', [SshHost, ExecHost]);
export type Box = z.infer<typeof Box>;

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

/** A tmux server on this machine. Its panes are agents of the local broker. */
export const TmuxHost = z.object({
  type: z.literal('tmux'),
  name: Name,
  /** Its socket, as an absolute path. */
  target: z.string().startsWith('/'),
  /** The `tmux` of whoever added it, which may not be the one on the broker's PATH. */
  program: z.string().startsWith('/'),
});
export type TmuxHost = z.infer<typeof TmuxHost>;

export const Host = z.discriminatedUnion('type', [SshHost, ExecHost, RelayHost, TmuxHost]);
export type Host = z.infer<typeof Host>;

export const HostStatus = z.object({
  /** `locked`: it needs a password, a passphrase, a touch or a word on its host key. */
  state: z.enum(['connecting', 'connected', 'unreachable', 'locked']),
  /** Why it is not connected, on one line. */
  reason: z.string().nullable(),
});
export type HostStatus = z.infer<typeof HostStatus>;

/** The agents that a client last saw on a box, to be listed while it is unreachable. */
const lastSeen = { agents: z.array(AgentInfo) };
export const KnownBox = z.discriminatedUnion('type', [
  SshHost.extend(lastSeen),
  ExecHost.extend(lastSeen),
]);
export type KnownBox = z.infer<typeof KnownBox>;

/** What the local broker can say of a host. */
export const KnownHost = z.discriminatedUnion('type', [
  KnownBox,
  RelayHost.omit({ key: true }).extend(HostStatus.shape),
  TmuxHost.omit({ program: true }).extend(HostStatus.shape),
]);
export type KnownHost = z.infer<typeof KnownHost>;

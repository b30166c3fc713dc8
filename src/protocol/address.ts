import { AgentsError } from './errors';

/** The `host` of an agent that runs on this machine. No added host may have this name. */
export const LOCAL_HOST = 'local';

export const NAME_PATTERN = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}._-]{0,63}$/u;
export const NAME_RULE =
  'a name is 1 to 64 letters, digits, ".", "_" or "-", and starts with neither "." nor "-"';

export interface Address {
  name: string;
  host: string;
}

/** Splits `NAME@HOST` at the last `@`, since a Relay worker's name may hold any character. */
export function parseAddress(text: string): Address {
  const at = text.lastIndexOf('@');
  const name = at < 0 ? text : text.slice(0, at);
  const host = at < 0 ? LOCAL_HOST : text.slice(at + 1);
  if (!name || !host) throw new AgentsError('usage', `"${text}" is neither NAME nor NAME@HOST`);
  return { name: host === LOCAL_HOST ? name.normalize() : name, host: host.normalize() };
}

export function formatAddress({ name, host }: Address): string {
  return host === LOCAL_HOST ? name : `${name}@${host}`;
}

/** Returns the name in the one Unicode form in which names are compared. */
export function checkName(name: string): string {
  const composed = name.normalize();
  if (NAME_PATTERN.test(composed)) return composed;
  throw new AgentsError('usage', `"${name}" is not a valid name: ${NAME_RULE}`);
}

/** The same for a host that is about to be added. */
export function checkHostName(name: string, hosts: { name: string }[]): string {
  const composed = checkName(name);
  if (composed === LOCAL_HOST)
    throw new AgentsError('usage', `the name ${LOCAL_HOST} stands for this machine`);
  if (!hosts.some((host) => host.name === composed)) return composed;
  const hint = `Choose another name, or free it: agents host rm ${composed}`;
  throw new AgentsError('conflict', `there is already a host named ${composed}`, hint);
}

/** Whether a host has a broker of its own. The agents of any other are the local broker's. */
export function isBox<T extends { type: string }>(host: T): host is T & { type: 'ssh' | 'exec' } {
  return host.type === 'ssh' || host.type === 'exec';
}

export function noSuchHost(name: string): AgentsError {
  return new AgentsError('not_found', `there is no host named ${name}`, 'See "agents host ls".');
}

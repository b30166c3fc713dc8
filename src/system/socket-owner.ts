// Any user of the machine can listen on a loopback port, so a port says nothing of who is behind it.
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { askProgram } from './child';

/** A TCP connection within 127.0.0.1. */
export interface Ports {
  server: number;
  client: number;
}

function descriptorsOf(pid: number): string[] {
  const target = (name: string) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${name}`);
    } catch {
      return '';
    }
  };
  try {
    return readdirSync(`/proc/${pid}/fd`).map(target);
  } catch {
    return [];
  }
}

function acceptedByProc(pids: number[], { server, client }: Ports): boolean {
  const end = (port: number) => `0100007F:${port.toString(16).toUpperCase().padStart(4, '0')}`;
  const tables = ['/proc/net/tcp', '/proc/net/tcp6'].filter((file) => existsSync(file));
  const inode = tables
    .flatMap((file) => readFileSync(file, 'utf8').split('\n'))
    .map((row) => row.trim().split(/\s+/))
    .find(
      ([, local, remote]) => local?.endsWith(end(server)) && remote?.endsWith(end(client)),
    )?.[9];
  return pids.some((pid) => descriptorsOf(pid).includes(`socket:[${inode}]`));
}

export async function acceptedByLsof(pids: number[], { server, client }: Ports): Promise<boolean> {
  const args = ['-nP', '-a', '-p', pids.join(), `-iTCP:${server}`, '-Fn'];
  const env = { PATH: '/usr/sbin:/usr/bin:/bin' };
  // It fails when it finds nothing.
  const names = await askProgram('lsof', args, { env }).catch(() => '');
  return names.split('\n').includes(`n127.0.0.1:${server}->127.0.0.1:${client}`);
}

/** Whether one of these processes has accepted the connection. Who listens now could have changed since. */
export async function isAcceptedBy(pids: number[], ports: Ports): Promise<boolean> {
  if (pids.length === 0) return false;
  return process.platform === 'linux' ? acceptedByProc(pids, ports) : acceptedByLsof(pids, ports);
}

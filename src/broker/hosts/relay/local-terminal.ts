import { askProgram } from '../../../system/child';
import type { Identity } from './wire';

/**
 * The device of a worker's terminal, if it is on this machine. The pids may be another machine's or
 * a container's, so they count only where the broker, the wrapper and the program descend in line.
 */
export async function localTerminal(
  brokerPid: number | undefined,
  { workerPid, pid }: Identity,
): Promise<string | undefined> {
  if (!brokerPid || !workerPid || !pid) return undefined;
  const args = ['-o', 'pid=', '-o', 'ppid=', '-o', 'tty=', '-p', `${workerPid},${pid}`];
  const stdout = await askProgram('/bin/ps', args).catch(() => '');
  const rows = stdout.split('\n').map((line) => line.trim().split(/\s+/));
  const rowOf = (child: number, parent: number) =>
    rows.find((row) => Number(row[0]) === child && Number(row[1]) === parent);
  const tty = rowOf(workerPid, brokerPid) && rowOf(pid, workerPid)?.[2];
  return tty && !tty.startsWith('?') ? `/dev/${tty}` : undefined;
}

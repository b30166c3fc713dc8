import { readFileSync } from 'node:fs';

/** One of Linux's files about a process. Empty if the process has ended, and where there is no /proc. */
export function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

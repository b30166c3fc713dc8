import { readdirSync, readFileSync } from 'node:fs';

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const read = (path: string) => readFileSync(`/proc/${path}`, 'utf8');

/** User and system time, of a process and of the subprocesses that it has run. /proc counts in 10 ms. */
function cpuMs(pid: number): number {
  return 10 * sum(read(`${pid}/stat`).split(') ')[1].split(' ').slice(11, 15).map(Number));
}

function wakeUps(pid: number): number {
  const switches = (thread: string) =>
    Number(/^voluntary_ctxt_switches:\s*(\d+)/m.exec(read(`${pid}/task/${thread}/status`))[1]);
  return sum(readdirSync(`/proc/${pid}/task`).map(switches));
}

/** Starts counting. The result gives the percent of one core, and the wake-ups a second, since then. */
export function watchUsage(pids: number[]): () => { cpu: number; wakeUps: number } {
  const now = () => [performance.now(), sum(pids.map(cpuMs)), sum(pids.map(wakeUps))];
  const before = now();
  return () => {
    const [ms, cpu, woken] = now().map((value, i) => value - before[i]);
    return { cpu: (100 * cpu) / ms, wakeUps: Math.max(0, (1000 * woken) / ms) };
  };
}

/** Resident megabytes. Pages that the processes share count once for each. */
export function memoryOf(pids: number[]): number {
  return sum(pids.map((pid) => Number(/^VmRSS:\s*(\d+)/m.exec(read(`${pid}/status`))[1]))) / 1024;
}

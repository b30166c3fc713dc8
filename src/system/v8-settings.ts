import { setFlagsFromString } from 'node:v8';

/** Our garbage dies young, so more room for it would cost 10 MB and save no time. */
const SMALL_NURSERY = '--semi-space-growth-factor=1';
/**
 * Optimising functions that are merely warm took a third of our CPU time. This is twenty times the
 * usual threshold, which a hot loop soon passes.
 */
const OPTIMISE_LATER = '--interrupt-budget=1350000';

/** By the major versions of Node on which they were seen to help. V8 prints an error for a flag that it lacks. */
const FLAGS: Record<number, string[]> = {
  20: [SMALL_NURSERY, OPTIMISE_LATER],
  22: [SMALL_NURSERY],
  24: [SMALL_NURSERY],
  26: [SMALL_NURSERY],
};

/** For a process that lives long and works in short bursts. Call it once started: Node's modules load slower after. */
export function tuneV8(): void {
  for (const flag of FLAGS[parseInt(process.versions.node)] ?? []) setFlagsFromString(flag);
}

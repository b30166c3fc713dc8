import { openSync, readdirSync } from 'node:fs';
import { devNull } from 'node:os';
import { isatty } from 'node:tty';

const FIRST_EXTRA_DESCRIPTOR = 3;

let nothing: number | undefined;

/**
 * The rest of `stdio` for a child of the broker. The agents' terminals are not closed on exec, and
 * a child that held one would keep it from hanging up, so each is replaced with the null device.
 */
export function coverTerminals(): (number | 'ignore')[] {
  const cover = (nothing ??= openSync(devNull, 'r'));
  const terminals = new Set(readdirSync('/dev/fd').map(Number).filter(isatty));
  const all = Array.from({ length: Math.max(0, ...terminals) + 1 }, (_, descriptor) =>
    terminals.has(descriptor) ? cover : ('ignore' as const),
  );
  return all.slice(FIRST_EXTRA_DESCRIPTOR);
}

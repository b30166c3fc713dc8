// Loaded into a broker or a TUI under test, to report from inside what only it can count.
import { readdirSync, renameSync, writeFileSync } from 'node:fs';

process.on('SIGURG', () => {
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  const timers = process.getActiveResourcesInfo().filter((type) => type === 'Timeout').length;
  const descriptors = readdirSync('/dev/fd').length;
  const file = `${process.env.PROBE_FOLDER}/probe-${process.pid}`;
  writeFileSync(
    `${file}.new`,
    JSON.stringify({ heapMb: (heapUsed + arrayBuffers) / 1e6, timers, descriptors }),
  );
  renameSync(`${file}.new`, file);
});

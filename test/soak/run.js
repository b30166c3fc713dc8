// `npm run soak -- 30`: the soak test for so many minutes. `npm run test:long` runs it for a few seconds.
import { spawnSync } from 'node:child_process';

const minutes = Number(process.argv[2]?.replace(/m$/, '') ?? 30);
if (!(minutes > 0)) {
  console.error('usage: npm run soak -- MINUTES');
  process.exit(2);
}
const env = { ...process.env, SOAK_SECONDS: String(minutes * 60) };
const args = ['run', '--config', 'test/long.config.js', 'test/soak', '--disable-console-intercept'];
process.exitCode = spawnSync('vitest', args, { env, stdio: 'inherit' }).status ?? 1;

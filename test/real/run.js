// Runs the tests of this folder where the real agents can reach nothing but our mock model.
import '../../bin/ensure-build.js';
import { runIsolated } from './isolation.js';

const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run'];
const config = ['--config', 'test/real/vitest.config.js', '--configLoader', 'native'];

const { status } = runIsolated([...vitest, ...config, ...process.argv.slice(2)], {
  ...(!process.stdout.isTTY && { NO_COLOR: '1' }),
  ...(process.env.SEED && { SEED: process.env.SEED }),
});
process.exit(status ?? 1);

// Runs the tests of this folder where the programs can reach nothing but our mock model. With
// `--record SET` it records them into fixtures/more-recordings/SET instead.
import '../../bin/ensure-build.js';
import { runIsolated } from '../real/isolation.js';
import { installPrograms } from './install.js';

const args = process.argv.slice(2);
const [, RECORD] = args[0] === '--record' ? args.splice(0, 2) : [];
const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run'];
const config = ['--config', 'test/more/vitest.config.js', '--configLoader', 'native'];
const env = { ...(!process.stdout.isTTY && { NO_COLOR: '1' }), ...(RECORD && { RECORD }) };

const { status } = runIsolated([...vitest, ...config, ...args], env, 'inherit', installPrograms);
process.exit(status ?? 1);

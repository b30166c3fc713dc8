// Runs the tests of this folder where the real agents can reach nothing but our mock model.
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';

const here = fileURLToPath(new URL('.', import.meta.url));
const LOCK = `${here}package-lock.json`;
const INSTALLED = `${here}node_modules/.installed-lock.json`;

if (process.platform !== 'linux' || process.arch !== 'x64') {
  console.error('The real tests need Linux on x64, for its network namespaces and binaries.');
  process.exit(1);
}

if (!existsSync(INSTALLED) || !readFileSync(INSTALLED).equals(readFileSync(LOCK))) {
  execFileSync('npm', ['ci', '--ignore-scripts', '--prefix', here], { stdio: 'inherit' });
  // The one install script that is needed: it links Claude Code's binary into place.
  execFileSync(process.execPath, [`${here}node_modules/@anthropic-ai/claude-code/install.cjs`]);
  copyFileSync(LOCK, INSTALLED);
}
await import('../../bin/ensure-build.js');

// The PID namespace takes every leftover process with it. A user other than root keeps their own
// id, and holds capabilities only until loopback is up.
const namespaces = ['--net', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc'];
if (process.getuid() !== 0) namespaces.push('--map-current-user', '--keep-caps');
const inside = `
  set -e
  ip link set lo up
  if [ "$(id -u)" = 0 ]; then
    mount -t tmpfs -o mode=755 tmpfs /run
    mkdir /run/sshd
  fi
  setpriv --ambient-caps=-all --inh-caps=-all "$@"
  exit # Keeps this shell as process 1, which has to reap orphans.
`;
const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run'];
const config = ['--config', 'test/real/vitest.config.js', '--configLoader', 'native'];

const { status, error } = spawnSync(
  'unshare',
  [...namespaces, 'bash', '-c', inside, 'bash', ...vitest, ...config, ...process.argv.slice(2)],
  {
    stdio: 'inherit',
    env: {
      PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin`,
      LANG: 'C.UTF-8',
      ...(!process.stdout.isTTY && { NO_COLOR: '1' }),
      ...(process.env.SEED && { SEED: process.env.SEED }),
    },
  },
);
if (error) console.error(`The real tests need unshare, from util-linux: ${error.message}`);
process.exit(status ?? 1);

// The place where real agents run: namespaces in which they can reach nothing but our mock model.
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';

const here = fileURLToPath(new URL('.', import.meta.url));
const LOCK = `${here}package-lock.json`;

export const installed = (path) => `${here}node_modules/${path}`;

function installAgents() {
  const done = installed('.installed-lock.json');
  if (existsSync(done) && readFileSync(done).equals(readFileSync(LOCK))) return;
  execFileSync('npm', ['ci', '--ignore-scripts', '--prefix', here], { stdio: 'inherit' });
  // The one install script that is needed: it links Claude Code's binary into place.
  execFileSync(process.execPath, [installed('@anthropic-ai/claude-code/install.cjs')]);
  copyFileSync(LOCK, done);
}

const INSIDE = `
  set -e
  ip link set lo up
  if [ "$(id -u)" = 0 ]; then
    mount -t tmpfs -o mode=755 tmpfs /run
    mkdir /run/sshd
  fi
  setpriv --ambient-caps=-all --inh-caps=-all "$@"
  exit # Keeps this shell as process 1, which has to reap orphans.
`;

/** Runs a command there, with an empty environment but for `env`. Gives its status and `stdout`. */
export function runIsolated(command, env, stdout = 'inherit', install = installAgents) {
  if (process.platform !== 'linux' || process.arch !== 'x64')
    throw new Error('Real agents need Linux on x64, for its network namespaces and binaries.');
  install();
  // The PID namespace takes every leftover process with it. A user other than root keeps their own
  // id, and holds capabilities only until loopback is up.
  const namespaces = ['--net', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc'];
  if (process.getuid() !== 0) namespaces.push('--map-current-user', '--keep-caps');
  const PATH = `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin`;
  const result = spawnSync('unshare', [...namespaces, 'bash', '-c', INSIDE, 'bash', ...command], {
    stdio: ['inherit', stdout, 'inherit'],
    env: { PATH, LANG: 'C.UTF-8', ...env },
  });
  if (!result.error) return result;
  throw new Error(`Real agents need unshare, from util-linux: ${result.error.message}`);
}

/** Throws unless this process can route to nothing but itself. */
export function requireLoopbackOnly() {
  const routes = readFileSync('/proc/net/route', 'utf8').trim().split('\n').slice(1);
  const addresses = JSON.parse(execFileSync('ip', ['-json', 'address'], { encoding: 'utf8' }));
  const outward = addresses.filter((it) => it.ifname !== 'lo' && it.flags.includes('UP'));
  if (routes.length || outward.length) {
    throw new Error('Real agents run only in a loopback-only namespace. Use "npm run test:real".');
  }
}

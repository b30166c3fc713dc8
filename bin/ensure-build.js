// Installs and builds whatever a checkout lacks, so that `npm start` and `npm test` work alone.
import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (!changedAt('node_modules/esbuild/package.json')) {
  // The flags keep the install local when npm runs this for a global install from git.
  const flags = ['--global=false', '--prefix', '.', '--ignore-scripts', '--include=dev'];
  execFileSync('npm', ['ci', ...flags], { stdio: ['ignore', process.stderr, process.stderr] });
}

const sources = readdirSync('src', { recursive: true }).map((file) => `src/${file}`);
const inputs = [...sources, 'package.json', ...readdirSync('bin').map((file) => `bin/${file}`)];
// The build writes this last.
const builtAt = changedAt('dist/THIRD-PARTY-NOTICES.txt');
const { platform, arch, version } = process;
const isForThisNode = changedAt(`dist/session-${platform}-${arch}-${version}.bin`) > 0;
if (!isForThisNode || inputs.some((file) => changedAt(file) > builtAt)) await import('./build.js');

// Installs and builds whatever a checkout lacks, so that `npm start` and `npm test` work alone.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, realpathSync, statSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (!changedAt('node_modules/esbuild/package.json')) {
  // The flags keep the install local when npm runs this for a global install from git.
  const flags = ['--global=false', '--prefix', '.', '--ignore-scripts', '--include=dev'];
  execFileSync('npm', ['ci', ...flags], { stdio: ['ignore', process.stderr, process.stderr] });
}

// For a global install from git, npm first links its temporary clone into the place where it is
// about to unpack the package, and fails once it has deleted that clone. So the link is taken away.
const { npm_config_global_prefix: prefix = '', npm_command: command } = process.env;
const installed = join(prefix, 'lib/node_modules/agents-tui');
const isLinked = existsSync(installed) && realpathSync(installed) === process.cwd();
if (command === 'install' && basename(process.cwd()).startsWith('git-clone') && isLinked) {
  unlinkSync(installed);
  mkdirSync(installed);
}

const sources = readdirSync('src', { recursive: true }).map((file) => `src/${file}`);
const inputs = [...sources, 'package.json', ...readdirSync('bin').map((file) => `bin/${file}`)];
// The build writes this last.
const builtAt = changedAt('dist/THIRD-PARTY-NOTICES.txt');
if (inputs.some((file) => changedAt(file) > builtAt)) await import('./build.js');

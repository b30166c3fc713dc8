// The programs of this folder: about 1.5 GB from npm, and Node and Crush from conda-forge.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const here = fileURLToPath(new URL('.', import.meta.url));
const CONDA_PACKAGES = ['nodejs=24.16.0', 'crush=0.46.1'];
const CONDA = `${here}node_modules/.conda`;

/** Ahead of the system's Node, which is too old for most of them. */
export const PROGRAMS_PATH = `${CONDA}/bin:${here}node_modules/.bin`;

export function installPrograms() {
  const done = `${here}node_modules/.installed`;
  const wanted = `${CONDA_PACKAGES}\n${readFileSync(`${here}package-lock.json`, 'utf8')}`;
  if (existsSync(done) && readFileSync(done, 'utf8') === wanted) return;
  const run = (program, ...args) => execFileSync(program, args, { stdio: 'inherit' });
  // `npm ci` refuses the lock file, which leaves out the binaries for other systems.
  run('npm', 'install', '--no-save', '--ignore-scripts', '--prefix', here);
  run('micromamba', 'create', '-y', '-p', CONDA, '-c', 'conda-forge', ...CONDA_PACKAGES);
  // What its install script would do. Otherwise Qwen Code shows a warning.
  run('chmod', '-R', '+x', `${here}node_modules/@qwen-code/qwen-code/vendor/ripgrep`);
  writeFileSync(done, wanted);
}

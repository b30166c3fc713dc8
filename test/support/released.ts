import { execFileSync, spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { skipWithout } from './programs';

const RELEASE = '5e13687';
const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** The `agents` of the last release, built once from this repository's history. Use it as `box.bin`. */
export function releasedBin() {
  const cache = join(ROOT, 'node_modules/.cache');
  const folder = join(cache, `released-${RELEASE}`);
  if (!existsSync(folder)) {
    if (spawnSync('git', ['cat-file', '-e', RELEASE], { cwd: ROOT }).status !== 0)
      skipWithout(`the commit ${RELEASE}, which a shallow clone lacks`);
    mkdirSync(cache, { recursive: true });
    // Built elsewhere, since esbuild ignores a tsconfig.json that is under node_modules.
    const source = mkdtempSync(join(tmpdir(), 'agents-release-'));
    const paths = ['bin', 'src', 'docs', 'package.json', 'tsconfig.json'];
    const input = execFileSync('git', ['archive', RELEASE, ...paths], {
      cwd: ROOT,
      maxBuffer: 1e8,
    });
    execFileSync('tar', ['-x', '-C', source], { input });
    symlinkSync(join(ROOT, 'node_modules'), join(source, 'node_modules'));
    execFileSync(process.execPath, ['bin/build.js'], { cwd: source });
    const draft = mkdtempSync(`${folder}-`);
    cpSync(source, draft, { recursive: true });
    rmSync(source, { recursive: true });
    try {
      renameSync(draft, folder);
    } catch {
      // Another test has built it meanwhile.
      rmSync(draft, { recursive: true });
    }
  }
  return join(folder, 'bin/agents.js');
}

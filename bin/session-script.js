// The TUI as one script, and its bytecode. `src/cli/session-main.ts` runs them.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';

const SCRIPT = 'dist/session-script.js';

/** Modules that are large and seldom needed, and so have files of their own. */
export const LOADED_LATER = { ink: 'src/tui/render/ink.tsx', syntax: 'src/tui/review/syntax.ts' };

const leaveOut = {
  name: 'leave-out',
  setup(bundler) {
    const later = new RegExp(`import\\('\\./(${Object.keys(LOADED_LATER).join('|')})'\\)`);
    bundler.onLoad({ filter: /\/src\/tui\/.*\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(later, "__load('./$1.js')"),
      loader: 'ts',
    }));
    bundler.onResolve({ filter: /^\.\/verbs\// }, ({ path }) =>
      ['tui', 'attach', 'demo'].includes(basename(path)) ? undefined : { external: true },
    );
    // The TUI's sockets are neither encrypted nor compressed by ws, and these are slow to load.
    bundler.onResolve({ filter: /^(https|tls|zlib)$/ }, ({ path, importer }) =>
      importer.includes('/node_modules/ws/') ? { path, namespace: 'unused' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: '' }));
  },
};

export async function buildSessionScript(shared) {
  const result = await build({
    ...shared,
    entryPoints: { [basename(SCRIPT, '.js')]: 'src/cli/main.ts' },
    format: 'cjs',
    minifyIdentifiers: true,
    define: { ...shared.define, 'import.meta.url': '__url' },
    banner: { js: '(function(require,__url,__load){"use strict";' },
    footer: { js: '})' },
    plugins: [leaveOut],
  });
  // V8 refuses bytecode that was saved under other flags than those it runs with.
  setFlagsFromString('--no-lazy');
  const script = new Script(readFileSync(SCRIPT, 'utf8'));
  setFlagsFromString('--lazy');
  const { platform, arch, version } = process;
  writeFileSync(`dist/session-${platform}-${arch}-${version}.bin`, script.createCachedData());
  return result;
}

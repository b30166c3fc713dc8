// Bundles the benchmark, which is TypeScript and imports from src/, and runs it.
import { readFile } from 'node:fs/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import '../bin/ensure-build.js';

const outfile = new URL('../dist.bench/main.mjs', import.meta.url);

/** So that each file still finds what lies beside it. */
const keepLocations = {
  name: 'keep-locations',
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.[jt]s$/ }, async ({ path }) => ({
      loader: 'ts',
      contents: (await readFile(path, 'utf8')).replaceAll(
        'import.meta.url',
        JSON.stringify(pathToFileURL(path)),
      ),
    })),
};

await build({
  entryPoints: [fileURLToPath(new URL('main.ts', import.meta.url))],
  outfile: fileURLToPath(outfile),
  bundle: true,
  platform: 'node',
  format: 'esm',
  packages: 'external',
  define: { PACKAGE_VERSION: '"bench"' },
  plugins: [keepLocations],
});
await import(outfile);

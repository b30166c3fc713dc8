import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { inkPlugin } from './ink-plugin.js';
import { noticesOf } from './notices.js';
import { buildSessionScript, LOADED_LATER } from './session-script.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

const shared = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  outdir: 'dist',
  minifySyntax: true,
  minifyWhitespace: true,
  logLevel: 'warning',
  metafile: true,
  external: ['node-pty', 'bufferutil', 'utf-8-validate'],
  // Ink imports this only when DEV is set, which the define below rules out.
  alias: { 'react-devtools-core': 'node:process' },
  define: {
    // Fixed here so that React's production build is used and no pane inherits a NODE_ENV of ours.
    'process.env.NODE_ENV': '"production"',
    'process.env.DEV': '"false"',
    PACKAGE_VERSION: JSON.stringify(version),
    BUILT_AT: String(Date.now()),
  },
  // Bundled CommonJS packages require Node's own modules.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
};

/** Imports `core.ts` into each of our files. `inject` would also wrap them. */
const corePlugin = {
  name: 'core',
  setup(bundler) {
    bundler.onLoad({ filter: /\.tsx?$/ }, ({ path }) => ({
      contents: `import ${JSON.stringify(resolve('src/cli/core.ts'))};${readFileSync(path, 'utf8')}`,
      loader: 'default',
    }));
  },
};

/** bin/agents.js sends the verbs that open the TUI to the other bundle. */
const withoutTui = {
  name: 'without-tui',
  setup: (bundler) => bundler.onResolve({ filter: /\/tui\/run$/ }, () => ({ external: true })),
};

const withOurWidths = {
  ...shared,
  alias: { ...shared.alias, 'string-width': './src/tui/render/string-width.ts' },
};

rmSync('dist', { recursive: true, force: true });
const builds = await Promise.all([
  // Split, so that each verb loads only what it needs.
  build({
    ...withOurWidths,
    entryPoints: { cli: 'src/cli/main.ts', demo: 'src/cli/demo/main.ts' },
    splitting: true,
    plugins: [corePlugin, withoutTui],
  }),
  buildSessionScript(withOurWidths),
  build({
    ...shared,
    entryPoints: { session: 'src/cli/session-main.ts', ...LOADED_LATER },
    minifyIdentifiers: true,
    plugins: [inkPlugin],
  }),
  // One file, so that replacing the package cannot pull code from under a running broker.
  build({ ...shared, entryPoints: { broker: 'src/broker/main.ts' } }),
  // CommonJS: it starts sooner, and an agent waits for its hook. It is also what `node -` reads.
  build({
    ...shared,
    entryPoints: {
      hook: 'src/broker/hooks/hook-main.ts',
      typed: 'src/broker/hooks/typed-main.ts',
      unpack: 'src/client/box/unpack-main.ts',
    },
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    banner: {},
  }),
]);
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', noticesOf(builds.map(({ metafile }) => metafile)));

// Changes to Ink and its packages, made as they are bundled. The build fails if one no longer applies.
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';

const REPLACED = [
  [/^string-width$/, '../src/tui/render/string-width.ts'],
  [/^\.\/measure-text\.js$/, '../src/tui/render/measure-text.ts'],
];
const YOGA = /yoga-wasm-base64-esm\.js$/;

export const inkPlugin = {
  name: 'ink',
  setup(build) {
    const unused = new Set([...REPLACED.map(([filter]) => filter), YOGA]);
    for (const [filter, file] of REPLACED) {
      build.onResolve({ filter }, ({ importer }) => {
        if (importer.includes('/node_modules/ink/')) unused.delete(filter);
        return { path: fileURLToPath(new URL(file, import.meta.url)) };
      });
    }
    // Yoga would fetch its own embedded WebAssembly, and loading `fetch` takes 45 ms.
    build.onLoad({ filter: YOGA }, async ({ path }) => {
      const source = await readFile(path, 'utf8');
      if (source.includes('typeof fetch')) unused.delete(YOGA);
      return { contents: `const fetch = undefined;\n${source}` };
    });
    build.onEnd(({ errors }) => ({
      errors: errors.length
        ? []
        : [...unused].map((filter) => ({
            text: `the change to Ink for ${filter} matches nothing`,
          })),
    }));
  },
};

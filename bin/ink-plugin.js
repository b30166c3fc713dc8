// Changes to Ink and its packages, made as they are bundled.
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';

export const inkPlugin = {
  name: 'ink',
  setup(build) {
    const replace = (filter, file) => build.onResolve({ filter }, () => ({ path: resolve(file) }));
    replace(/^string-width$/, 'src/tui/render/string-width.ts');
    replace(/^\.\/measure-text\.js$/, 'src/tui/render/measure-text.ts');
    // Yoga would fetch its own embedded WebAssembly, and loading `fetch` takes 45 ms.
    build.onLoad({ filter: /yoga-wasm-base64-esm\.js$/ }, async ({ path }) => ({
      contents: `const fetch = undefined;\n${await readFile(path, 'utf8')}`,
    }));
  },
};

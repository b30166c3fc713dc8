// Starts the TUI's bundle from the bytecode that the build has made of it. Compiling took a third of
// the time to the first frame, and Node's own cache leaves out every function that is compiled lazily.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';

/** A script has no `import` of its own. The build has it use these. */
type Bundle = (require: NodeJS.Require, url: string, load: (path: string) => unknown) => void;

const { platform, arch, version } = process;
const filename = fileURLToPath(new URL('session-script.js', import.meta.url));
// Bytecode suits only the Node that made it.
const bytecode = new URL(`session-${platform}-${arch}-${version}.bin`, import.meta.url);
const script = new Script(readFileSync(filename, 'utf8'), {
  filename,
  cachedData: existsSync(bytecode) ? readFileSync(bytecode) : undefined,
});
const bundle = script.runInThisContext() as Bundle;
bundle(createRequire(import.meta.url), import.meta.url, (path) => import(path));

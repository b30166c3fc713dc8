import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { inkPlugin } from '../bin/ink-plugin.js';
import { noticesOf } from '../bin/notices.js';
import { AGENTS_BIN } from './support/sandbox';

/** Bundles a package of one file, which is all that the build imports. */
function bundlePackage(name, license, plugins = []) {
  const root = mkdtempSync(join(tmpdir(), 'agents-build-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const folder = join(root, 'node_modules', name);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ name, version: '1.0.0', license }));
  writeFileSync(join(folder, 'index.js'), 'console.log(1);');
  const stdin = { contents: `import '${name}';`, resolveDir: root };
  return build({ stdin, plugins, bundle: true, write: false, metafile: true, logLevel: 'silent' });
}

test('the notices hold the licence of what is bundled, and nothing of the tools', () => {
  const text = readFileSync(new URL('../dist/THIRD-PARTY-NOTICES.txt', import.meta.url), 'utf8');
  const notices = new Map(
    text.split(/^-{80}\n\n/m).map((notice) => [notice.split(' ')[0], notice]),
  );
  for (const name of ['ink', 'react', 'yoga-layout', '@xterm/headless', 'ws', 'zod', 'commander'])
    expect(notices.get(name), name).toMatch(/Copyright[^]*Permission is hereby granted/);
  for (const name of ['vitest', 'esbuild', 'typescript']) expect(notices.has(name)).toBe(false);
});

test('the build fails for a package whose notice cannot be found', async () => {
  const { metafile } = await bundlePackage('nameless', 'MIT');
  expect(() => noticesOf([metafile])).toThrow('nameless is bundled, but has no licence file');
});

test('the build fails for an Ink that our changes do not fit', async () => {
  const failure = await bundlePackage('ink', 'MIT', [inkPlugin]).catch((error) => error);
  expect(failure.errors.map(({ text }) => text).join('\n')).toMatch(
    /string-width.*matches nothing\n.*measure-text.*\n.*yoga/,
  );
});

test("the Node that made the build accepts the TUI's bytecode", () => {
  const { platform, arch, version } = process;
  const [script, bytecode] = [
    'session-script.js',
    `session-${platform}-${arch}-${version}.bin`,
  ].map((name) => JSON.stringify(join(AGENTS_BIN, '../../dist', name)));
  // In a process of its own, since bytecode is refused under other V8 flags.
  const rejected = `new vm.Script(fs.readFileSync(${script}, 'utf8'), { cachedData: fs.readFileSync(${bytecode}) }).cachedDataRejected`;
  expect(execFileSync(process.execPath, ['--print', rejected], { encoding: 'utf8', env: {} })).toBe(
    'false\n',
  );
});

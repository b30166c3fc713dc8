// Installs the package as its users do, outside the checkout, and uses it from there.
import { execFile } from 'node:child_process';
import { chmodSync, copyFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { name, version } from '../../package.json';
import { AGENTS_BIN, Sandbox } from '../support/sandbox';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
/** `npm run` points these at the checkout, whose tools a user would not have. */
const OF_THIS_RUN = /^(npm_(package_|lifecycle_|config_(local_|global_)?prefix)|INIT_CWD|NODE_ENV)/;
const USER_ENV = {
  ...Object.fromEntries(Object.entries(process.env).filter(([key]) => !OF_THIS_RUN.test(key))),
  PATH: process.env.PATH.replace(/[^:]*node_modules\/\.bin:/g, ''),
};

/** A sandbox whose `agents` is the one in an empty prefix of its own. */
class Machine extends Sandbox {
  prefix = join(this.dir, 'my prefix');

  async exec(program, ...args) {
    return (await promisify(execFile)(program, args, { cwd: this.dir, env: USER_ENV })).stdout;
  }

  async pack(folder) {
    const packed = await this.exec('npm', 'pack', '--silent', folder);
    return join(this.dir, packed.trim());
  }

  async install(...args) {
    await this.exec('npm', 'install', '--global', '--prefix', this.prefix, '--no-audit', ...args);
    this.bin = join(this.prefix, 'bin', 'agents');
    this.env.PATH = `${this.prefix}/bin:${this.env.PATH}`;
    expect(realpathSync(this.bin)).toContain(this.prefix);
  }

  async uninstall() {
    await this.exec('npm', 'uninstall', '--global', '--prefix', this.prefix, name);
    expect(existsSync(this.bin)).toBe(false);
    // For stopping the broker, should the test fail now.
    this.bin = AGENTS_BIN;
  }
}

async function useEveryPart(machine) {
  await machine.spawn('sh');
  const tui = machine.terminal([]);
  await tui.waitFor('1 sh');
  await machine.ok('send', 'sh', 'echo sum=$((6 * 7)) $(agents --version)', '--wait');
  await tui.waitFor(`sum=42 ${version}`);
  tui.type('echo typed-$((1 + 1))\r');
  await tui.waitFor('typed-2');
  tui.type('\x1dd');
  expect(await tui.exited).toBe(0);

  // With no PATH it finds no real agent to run.
  expect(await machine.run(['doctor'], { env: { PATH: machine.dir } })).toMatchObject({ code: 0 });
  const demo = machine.terminal(['demo']);
  await demo.waitFor('PRETEND AGENT');
  demo.type('\x1dd');
  expect(await demo.exited).toBe(0);
}

test('the tarball works with no install scripts, and so with no compiler', async () => {
  const machine = new Machine();
  await machine.install('--ignore-scripts', await machine.pack(CHECKOUT));
  const notices = join(realpathSync(machine.bin), '../../dist/THIRD-PARTY-NOTICES.txt');
  expect(existsSync(notices)).toBe(true);
  await useEveryPart(machine);
});

test('a git URL works', async () => {
  const machine = new Machine();
  await machine.install('--install-links', `git+${pathToFileURL(CHECKOUT).href.slice(0, -1)}`);
  await useEveryPart(machine);
});

/** The same build under another version. */
async function nextRelease(machine, tarball) {
  await machine.exec('tar', '-xzf', tarball);
  const folder = join(machine.dir, 'package');
  const built = readdirSync(join(folder, 'dist'))
    .map((file) => `dist/${file}`)
    .filter((file) => file.endsWith('js'));
  for (const file of ['package.json', ...built].map((each) => join(folder, each)))
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll(`"${version}"`, '"99.0.0"'));
  await machine.exec('tar', '-czf', 'next.tgz', 'package');
  return join(machine.dir, 'next.tgz');
}

test('replacing the package leaves the agents running, and their hooks working', async () => {
  const machine = new Machine();
  const tarball = await machine.pack(CHECKOUT);
  await machine.install('--ignore-scripts', tarball);
  const claude = join(machine.dir, 'claude');
  copyFileSync(new URL('claude.cjs', import.meta.url), claude);
  chmodSync(claude, 0o755);
  const answers = (agent, answer) =>
    expect.poll(async () => (await machine.run(['result', agent])).stdout).toBe(`${answer}\n`);

  const { pid, instance } = await machine.spawn('old', [claude]);
  const tui = machine.terminal([]);
  await tui.waitFor('1 old');
  await machine.uninstall();
  tui.type('meanwhile\r');
  await tui.waitFor('answered meanwhile');

  await machine.install('--ignore-scripts', await nextRelease(machine, tarball));
  expect(await machine.ok('--version')).toBe('99.0.0\n');
  expect((await machine.json('broker', 'status')).version).toBe(version);
  expect(await machine.agent('old')).toMatchObject({ pid, instance });
  await answers('old', 're: meanwhile');
  await machine.spawn('new', [claude]);
  for (const agent of ['old', 'new']) {
    await machine.ok('keys', agent, 'afterwards', 'Enter');
    await answers(agent, 're: afterwards');
  }
  await tui.waitFor('2 new');
});

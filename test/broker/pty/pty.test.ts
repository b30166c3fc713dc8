import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PtySource } from '../../../src/broker/pty/pty-source';
import { WriteQueue } from '../../../src/broker/pty/write-queue';
import { askProgram } from '../../../src/system/child';
import { clientOf } from '../../support/clients';
import { ended } from '../../support/processes';
import { needs } from '../../support/programs';
import { AGENTS_BIN, Sandbox } from '../../support/sandbox';

const SIZE = { cols: 80, rows: 24 };
const linux = test.runIf(process.platform === 'linux');

async function run(command, env = {}) {
  const source = await PtySource.prepare({ command, cwd: '/', env }, SIZE);
  onTestFinished(() => source.kill());
  const run = { source, output: '', exit: once(source, 'exit').then(([code]) => code) };
  source.on('data', (bytes) => (run.output += Buffer.from(bytes).toString())).start();
  return run;
}

const node = (script, ...args) => [process.execPath, '-e', script, ...args];
function ps(field, pid) {
  needs('ps');
  return execFileSync('ps', ['-o', `${field}=`, '-p', `${pid}`], { encoding: 'utf8' }).trim();
}

test('a program gets its arguments and environment exactly, whatever a shell would make of them', async () => {
  const env = {
    PS1: '$ ',
    IFS: 'x',
    'a.b-c': "it's",
    'BASH_FUNC_f%%': '() { :\n}',
    OPTIND: 'no',
    A: '$B',
  };
  const args = ['', ' a  b ', "'$(x)`y`\\\n", '*', '😀'.repeat(25_000), 'é'.repeat(50_000)];
  const file = join(new Sandbox().dir, 'seen');
  const script = `fs.writeFileSync('${file}', JSON.stringify([process.argv.slice(1), process.env]))`;
  expect(await (await run(node(script, ...args), env)).exit).toBe(0);
  const [seenArgs, seenEnv] = JSON.parse(readFileSync(file, 'utf8'));
  expect(seenArgs).toEqual(args);
  expect(seenEnv).toMatchObject({ ...env, PWD: '/' });
  expect(Object.keys(seenEnv).filter((name) => name.startsWith('AGENTS'))).toEqual([]);
});

test('a program whose path holds "=" runs', async () => {
  const folder = join(new Sandbox().dir, 'a=b');
  mkdirSync(folder);
  writeFileSync(join(folder, 'p'), '#!/bin/sh\nexit 7', { mode: 0o755 });
  expect(await (await run([join(folder, 'p')], { PS1: 'x' })).exit).toBe(7);
});

test('the pid is the program, which leads its session, and Ctrl+C reaches it alone', async () => {
  const program = await run(['/bin/sh', '-c', 'echo "$$ here"; exec /bin/sleep 1234']);
  const { pid } = program.source;
  await expect.poll(() => program.output).toBe(`${pid} here\r\n`);
  expect([ps('pgid', pid), ps('tpgid', pid)]).toEqual([`${pid}`, `${pid}`]);
  expect(ps('args', ps('ppid', pid))).not.toContain('1234');
  await program.source.write(Buffer.from('\x03'));
  expect(await program.exit).toBe(130);
});

test('the exit is learnt while a daemon has the terminal, and without a code if the parent was killed', async () => {
  const daemon = await run(['/bin/sh', '-c', 'trap "" HUP; /bin/cat <&2 & exit 3']);
  expect(await daemon.exit).toBe(3);

  const orphan = await run(['/bin/sh', '-c', 'echo ready; read x']);
  await expect.poll(() => orphan.output).toContain('ready');
  const parent = Number(ps('ppid', orphan.source.pid));
  process.kill(parent, 'SIGKILL');
  await ended(parent);
  await orphan.source.write(Buffer.from('\r'));
  expect(await orphan.exit).toBe(null);
});

test('a process that is prepared and not started never runs its program', async () => {
  const { dir } = new Sandbox();
  const source = await PtySource.prepare(
    { command: ['/bin/mkdir', 'ran'], cwd: dir, env: {} },
    SIZE,
  );
  source.close();
  await ended(source.pid);
  expect(readdirSync(dir)).not.toContain('ran');
});

test.each([
  ['SIGTSTP', '\x1a'],
  ['SIGSTOP', '\x1b[122;5u'],
])('a program that suspends itself with %s carries on', async (signal, key) => {
  const program = await run(
    node(`process.stdin.setRawMode(true).once('data', () => {
      process.once('SIGCONT', () => process.exit(5)).kill(0, '${signal}');
    });
    console.log('ready');`),
  );
  await expect.poll(() => program.output).toContain('ready');
  await program.source.write(Buffer.from(key));
  expect(await program.exit).toBe(5);
});

linux("no child gets an agent's terminal, and an agent has no descriptor but its own", async () => {
  await run(['/bin/cat']);
  const { source } = await run(['/bin/cat']);
  expect(await askProgram('ls', ['-l', '/proc/self/fd'])).not.toMatch(/ptmx|pts/);
  const folder = `/proc/${source.pid}/fd`;
  await expect
    .poll(() => readdirSync(folder).map((name) => readlinkSync(join(folder, name))))
    .toEqual([source.tty, source.tty, source.tty]);
});

linux("a daemon of the login shell gets no agent's terminal", async () => {
  const box = new Sandbox();
  await box.spawn('a', ['cat']);
  const listing = join(box.dir, 'listing');
  writeFileSync(join(box.env.HOME, '.bash_profile'), `ls -l /proc/self/fd > ${listing}`);
  const broker = clientOf(box);
  await broker.call('login', { env: box.env });
  await broker.call('spawn', { name: 'b', command: ['cat'] });
  expect(readFileSync(listing, 'utf8')).toContain('/dev/null');
  expect(readFileSync(listing, 'utf8')).not.toContain('ptmx');
});

test('under a hard limit of 64 open files, an agent too many is refused by name, and the rest works', async () => {
  const box = new Sandbox();
  const start = 'ulimit -n 64; exec "$0" "$1" broker start';
  execFileSync('/bin/sh', ['-c', start, process.execPath, AGENTS_BIN], { env: box.env });
  const spawn = (name) =>
    clientOf(box).call('spawn', { name, command: ['sh'], callerEnv: box.env });
  let count = 0;
  const fill = async () => {
    for (; ; count++) await spawn(`a${count}`);
  };
  await expect(fill()).rejects.toThrow('limit of open files (ulimit -n)');
  expect(count).toBeGreaterThan(2);
  expect(await box.json('ls')).toHaveLength(count);
  await box.ok('send', 'a0', 'echo $((6 * 7))');
  await box.shows('a0', /^42$/m);
  await box.ok('rm', 'a1');
  await spawn('again');
});

test('a paste into a terminal that takes 1,022 bytes at a time, as on macOS, waits for no timer', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  let [taken, isFull] = [0, true];
  const writeSome = ({ length }) => {
    isFull = !isFull;
    if (isFull) throw Object.assign(new Error(), { code: 'EAGAIN' });
    const count = Math.min(length, 1022);
    taken += count;
    return count;
  };
  await new WriteQueue(writeSome, () => {}).write(Buffer.alloc(100_000));
  expect(taken).toBe(100_000);
});

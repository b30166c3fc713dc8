// The macOS side runs on Linux too, as far as the two systems' tools agree.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { PtySource } from '../../src/broker/pty/pty-source';
import { foregroundOf, repeatableCommand } from '../../src/broker/reading/foreground';
import { ProcessWatch } from '../../src/broker/reading/process-watch';
import { platform } from '../../src/system/platform';
import { darwin } from '../../src/system/platform/darwin';
import { needs } from '../support/programs';
import { BASH, Sandbox } from '../support/sandbox';

async function shell() {
  needs('bash', 'ps', 'lsof');
  const { dir } = new Sandbox();
  const bin = join(dir, 'my programs');
  mkdirSync(bin);
  writeFileSync(join(bin, 'claude'), '#!/bin/sh\necho running; read line', { mode: 0o755 });
  const env = { PATH: `${bin}:${process.env.PATH}`, PS1: '$ ', HISTFILE: '' };
  const source = await PtySource.prepare({ command: BASH, cwd: bin, env }, { cols: 80, rows: 24 });
  onTestFinished(() => source.kill());
  let output = '';
  source.on('data', (bytes) => (output += Buffer.from(bytes).toString())).start();
  const shows = (text) => expect.poll(() => output).toContain(text);
  await shows('$');
  return { bin, source, shows, type: (text) => source.write(Buffer.from(text)) };
}

describe.each(
  [...new Set([platform, darwin])].map((side) => [side === darwin ? 'darwin' : 'linux', side]),
)('%s', (_, side) => {
  const programsOn = async (source) =>
    (await side.foregroundGroup(source)).map(({ argv }) => argv[0]);

  test('describes a process, and finds its folder, its memory and its terminal', async () => {
    const { bin, source } = await shell();
    const { pid, tty } = source;
    expect(side.describe(pid)).toMatchObject({ group: pid, stopped: false });
    expect(await side.workingFolder(pid)).toBe(bin);
    const { parent, memoryBytes } = (await side.allProcesses()).find((each) => each.pid === pid);
    expect(memoryBytes()).toBeGreaterThan(1e5);
    expect(await side.childTerminals(parent)).toEqual([{ pid, tty }]);
    await source.kill();
    expect(side.describe(pid)).toBeUndefined();
  });

  test('knows what a process has open, and which connection it has accepted', async () => {
    const { source } = await shell();
    expect(side.openFiles(source.pid)).toContain(source.tty);
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const client = connect(server.address().port, '127.0.0.1');
    onTestFinished(() => void (client.destroy(), server.close()));
    await Promise.all([once(server, 'connection'), once(client, 'connect')]);
    const ports = { server: client.remotePort, client: client.localPort };
    expect(await side.isAcceptedBy([process.pid], ports)).toBe(true);
    expect(await side.isAcceptedBy([source.pid], ports)).toBe(false);
  });

  test('has a way to start a new session', () => {
    const [tool, ...args] = side.newSession;
    needs(tool, 'ps');
    const script = '"$@" sh -c \'echo $$ $(ps -o pgid= -p $$)\'; :';
    const [pid, group] = execFileSync('sh', ['-c', script, 'sh', tool, ...args])
      .toString()
      .trim()
      .split(' ');
    expect(group).toBe(pid);
  });

  test('of the foreground group, gives only the leader and its descendants that read the terminal', async () => {
    const { source, type, shows } = await shell();
    for (const [line, programs] of [
      ['sleep 600 | { echo 1$((0)) >&2; exec bash; }', ['sleep']],
      ['sh -c "sleep 600 | { echo 2$((0)) >&2; exec bash; }"', ['sh', 'sleep']],
    ]) {
      await type(`${line}\r`);
      await shows(`${programs.length}0\r\n`);
      await expect.poll(() => programsOn(source)).toEqual(programs);
      await type('\x03');
      await expect.poll(() => programsOn(source)).toEqual(['bash']);
    }
  });

  test('the words of a prompt are never taken for flags, and a path may hold a space', async () => {
    const { bin, source, type, shows } = await shell();
    const prompt = 'run mkdir -p x --dangerously-skip-permissions';
    await type(`claude '${prompt}'\r`);
    await shows('running');
    const found = foregroundOf(await side.foregroundGroup(source), {});
    expect(found.kind?.name).toBe('claude');
    const program = ['/bin/sh', join(bin, 'claude')];
    expect(repeatableCommand(found)).toEqual(side === darwin ? program : [...program, prompt]);
  });
});

test("a terminal's flags say whether the kernel collects its lines", async () => {
  const { source, type } = await shell();
  expect(await platform.terminalFlags(source.tty)).toEqual({ canonical: false, echo: false });
  await type('sleep 600\r');
  await expect
    .poll(() => platform.terminalFlags(source.tty))
    .toEqual({ canonical: true, echo: true });
});

test('on macOS an agent costs no subprocess while it keeps the terminal', async () => {
  const { source, type, shows } = await shell();
  const side = { ...darwin, foregroundGroup: vi.fn(darwin.foregroundGroup) };
  const launch = { kind: 'shell', kindIsExplicit: false };
  const watch = new ProcessWatch({ source, launch, userKinds: () => ({}) }, side);
  await type('claude\r');
  await shows('running');
  for (let n = 0; n < 10; n++) await watch.look();
  expect([watch.kind.name, side.foregroundGroup.mock.calls.length]).toEqual(['claude', 1]);

  await type('\r');
  await expect.poll(async () => (await watch.look(), watch.kind.name)).toBe('shell');
});

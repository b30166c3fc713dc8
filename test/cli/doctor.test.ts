import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BrokerClient } from '../../src/client/broker-client';
import { localTransport } from '../../src/client/local-broker';
import { Sandbox } from '../support/sandbox';

/** Runs the doctor with only these scripts on the PATH. */
async function examine(box, programs = {}, env = {}) {
  const PATH = join(box.dir, 'bin');
  mkdirSync(PATH);
  for (const [name, script] of Object.entries(programs))
    writeFileSync(join(PATH, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const { code, stdout, stderr } = await box.run(['doctor', '--json'], { env: { PATH, ...env } });
  const findings = JSON.parse(stdout);
  for (const { result, fix } of findings) expect(fix === null).toBe(result === 'ok');
  return { code, stderr, of: Object.fromEntries(findings.map((each) => [each.check, each])) };
}

test('no terminal, an old git and agents that are not installed are only warnings', async () => {
  const programs = { claude: 'echo "2.1.7 (Claude Code)"', git: 'echo git version 2.9.5' };
  const { code, of } = await examine(new Sandbox(), programs);
  expect(code).toBe(0);
  for (const check of ['node', 'pty', 'config', 'broker']) expect(of[check].result).toBe('ok');
  for (const check of ['terminal', 'git', 'ssh', 'codex']) expect(of[check].result).toBe('warning');
  expect(of.claude.detail).toMatch(/^2\.1\.7 at .*claude$/);
  expect(of.claude.offers).toMatch(/^messages, answers, resume; tested with \d/);
  expect(of.crush.offers).toMatch(/^messages; tested/);
});

test('a bad config, a host that is down and a broken agent fail, each with a fix', async () => {
  const box = new Sandbox();
  await box.ok('broker', 'start');
  const host = { type: 'ssh' as const, name: 'box', target: 'box' };
  await new BrokerClient(localTransport(box.home)).call('addHost', host);
  writeFileSync(box.home.configFile, '\n[keys]\nzom = "f"\n');
  const { code, stderr, of } = await examine(box, { codex: 'echo no such library >&2; exit 1' });
  expect(code).toBe(1);
  expect(of.config.detail).toContain('line 3: keys.zom: unknown action; did you mean "zoom"?');
  expect(of.codex.detail).toContain('no such library');
  expect(of['host box'].fix).toContain('agents host rm box');
  expect(stderr).toContain('3 checks failed: config, host box, codex');
});

test('a PTY module that crashes its process, as on musl, is a finding with the cure', async () => {
  const box = new Sandbox();
  const crash = join(box.dir, 'crash.cjs');
  writeFileSync(
    crash,
    `if (/node-pty/.test(process.argv[1])) process.kill(process.pid, 'SIGKILL')`,
  );
  const { code, of } = await examine(box, {}, { NODE_OPTIONS: `--require ${crash}` });
  expect([code, of.pty.result]).toEqual([1, 'failed']);
  expect(of.pty.fix).toContain('npm_config_build_from_source=true');
});

test('a broker that cannot start fails, and the other checks still run', async () => {
  const box = new Sandbox();
  writeFileSync(join(box.dir, 'file'), '');
  const { code, of } = await examine(box, {}, { AGENTS_HOME: join(box.dir, 'file', 'home') });
  expect(code).toBe(1);
  expect(of.broker).toMatchObject({ result: 'failed', detail: expect.stringContaining('ENOTDIR') });
  expect(of.pty.result).toBe('ok');
});

test.each([
  [{}, /ok +terminal +xterm-256color, 120x50/],
  [{ LANG: 'C' }, /warning +terminal .*no UTF-8 locale\n +Borders will be ASCII/],
])('on a terminal with %j it says what it found', async (env, expected) => {
  const box = new Sandbox();
  const terminal = box.terminal(['doctor'], { rows: 50, env: { PATH: box.dir, ...env } });
  expect(await terminal.exited).toBe(0);
  expect(terminal.text()).toMatch(expected);
});

test('agents kinds says what each kind can do, with those of the config file', async () => {
  const box = new Sandbox();
  mkdirSync(box.home.state);
  const config = '[kinds.mine]\nextends = "claude"\ncommand = "mine"\nresume = false\ntested = "9"';
  writeFileSync(box.home.configFile, config);
  const kinds = Object.fromEntries((await box.json('kinds')).map((kind) => [kind.name, kind]));
  expect(kinds).toMatchObject({
    mine: { tested: '9', answers: true, resume: false, asks: true },
    claude: { answers: true, resume: true },
    pi: { resume: true, asks: false },
    cn: { answers: false, resume: false },
    shell: { tested: null, asks: null },
  });
});

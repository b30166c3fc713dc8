// An agent that may only write files must not get a program run by starting another agent.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { clientOf } from '../support/clients';
import { Checkout } from '../support/repository';
import { Sandbox } from '../support/sandbox';

/** A server with no --allow-shell, whose coding agents are `cat`. */
async function connect() {
  const box = new Sandbox();
  for (const name of ['claude', 'codex', 'gemini', 'opencode'])
    writeFileSync(join(box.dir, name), '#!/bin/sh\nexec cat\n', { mode: 0o755 });
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(() => client.close());
  const env = { ...box.env, PATH: `${box.dir}:${box.env.PATH}` };
  const args = [box.bin, 'mcp'];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd: env.HOME, env }),
  );
  let count = 0;
  const spawn = async (input) => {
    const name = `helper${++count}`;
    const result = await client.callTool({ name: 'spawn_agent', arguments: { name, ...input } });
    const { text } = result.content[0];
    return result.isError ? { refusal: text } : JSON.parse(text);
  };
  return { box, client, spawn };
}

test('git runs nothing that the repository names, until the person starts an agent there', async () => {
  const { box, client, spawn } = await connect();
  const attributes = '*.txt filter=f diff=d merge=m\n*.late filter=late';
  const repo = Checkout.create(box, {
    '.gitattributes': attributes,
    'a.txt': '1\n\n2\n',
    'b.late': '',
  });
  const marks = join(box.env.HOME, 'ran');
  mkdirSync(marks);
  const mark = (name) => `touch ~/ran/${name}`;
  const hooks = 'post-checkout post-index-change reference-transaction pre-commit pre-merge-commit';
  for (const name of hooks.split(' ')) repo.hook(name, mark(name));
  repo.write({ '.git/late': `[filter "late"]\nsmudge = "${mark('included')}; cat"` });
  const config = {
    'filter.f.smudge': `${mark('smudge')}; cat`,
    'filter.f.clean': `${mark('clean')}; cat`,
    'filter.f.required': 'true',
    'diff.d.textconv': `${mark('textconv')}; cat`,
    'merge.m.driver': mark('driver'),
    'includeIf.onbranch:agents/**.path': 'late',
    'core.fsmonitor': `${mark('monitor')}; false`,
  };
  for (const entry of Object.entries(config)) repo.git('config', ...entry);

  const spawned = [];
  for (const text of ['one\n\n2\n', '1\n\ntwo\n']) {
    spawned.push(await spawn({ kind: 'claude', cwd: repo.path, worktree: true }));
    new Checkout(box, spawned.at(-1).cwd).write({ 'a.txt': text });
  }
  await box.ok('diff', spawned[0].name);
  expect(readdirSync(marks)).toEqual([]);
  const agent = { name: spawned[0].name };
  for (const event of ['start', 'stop'] as const)
    await clientOf(box).call('report', { agent, event });
  await expect
    .poll(() => clientOf(box).call('get', { agent }))
    .toMatchObject({ changes: { files: 1 } });
  const { content } = await client.callTool({
    name: 'get_agent_diff',
    arguments: { agent: agent.name },
  });
  expect(content[0].text).toMatch(
    /^1 file changed since main\nmodified a.txt \(\+1 -1\)[^]*\n-1\n\+one\n/,
  );
  for (const { name } of spawned) await box.ok('merge', name, '--commit', 'Edit');
  await box.ok('rm', spawned[0].name);
  expect([repo.read('a.txt'), readdirSync(marks)]).toEqual(['one\n\ntwo\n', []]);

  await box.spawn('mine', ['cat'], ['--cwd', repo.path]);
  await box.ok('rm', 'mine');
  await spawn({ kind: 'claude', cwd: repo.path, worktree: true });
  expect(readdirSync(marks)).toEqual(expect.arrayContaining(['post-checkout', 'smudge']));
});

test("a folder's settings may grant only what the person has started an agent with", async () => {
  const { box, spawn } = await connect();
  const bypass = '{"permissions": {"defaultMode": "bypassPermissions"}}';
  const cases = [
    ['claude', '.claude/settings.json', bypass],
    ['claude', '.claude/settings.local.json', '{"permissions": {"allow": ["Bash"]}}'],
    ['claude', '.claude/skills/x/SKILL.md', '---\nallowed-tools: Bash\n---\nRun it.'],
    ['codex', '.codex/config.toml', 'approval_policy = "never"'],
    ['gemini', '.gemini/policies/all.toml', '[[rule]]\ndecision = "allow"'],
    ['opencode', 'opencode.json', '{"permission": "allow"}'],
    ['opencode', '.opencode/plugin/x.js', ''],
  ];
  for (const [at, [kind, file, text]] of cases.entries()) {
    const folder = new Checkout(box, join(box.env.HOME, `plain${at}`));
    folder.write({ [file]: text, 'inner/a': '' });
    const { refusal } = await spawn({ kind, cwd: join(folder.path, 'inner') });
    expect(refusal).toContain(`${join(folder.path, file)} may drop approvals`);
  }

  const repo = Checkout.create(box, { '.claude/settings.json': '\ufeff{"model": "opus"}\r\n' });
  const start = (worktree = false) => spawn({ kind: 'claude', cwd: repo.path, worktree });
  expect(await start()).toHaveProperty('name');
  repo.commit({ '.claude/settings.json': bypass });
  expect(await start(true)).toHaveProperty('refusal');
  expect(repo.git('branch', '--list', 'agents/*')).toBe('');
  await box.spawn('mine', ['cat'], ['--cwd', repo.path]);
  expect(await start(true)).toHaveProperty('name');
  repo.write({ '.claude/settings.local.json': bypass });
  expect(await start()).toHaveProperty('refusal');
});

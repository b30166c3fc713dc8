// What an agent gets from the shell that asked for it, at its first start and at a resume.
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { clientOf } from '../support/clients';
import { addBox } from '../support/local-box';
import { Checkout } from '../support/repository';
import { Sandbox } from '../support/sandbox';

const CLAUDE = `#!/bin/sh
[ "$1" = --settings ] && shift 2
printf '%s\\n' "$AGENTS_NAME [$*] in \${PWD##*/} with \${CLAUDE_CONFIG_DIR-nothing}" >> "$STARTS"
echo started
read line
`;

function withClaude() {
  const box = new Sandbox();
  const folder = (name) => (
    mkdirSync(join(box.dir, name), { recursive: true }),
    join(box.dir, name)
  );
  writeFileSync(join(folder('bin'), 'claude'), CLAUDE, { mode: 0o755 });
  box.env.PATH = `${folder('bin')}:${box.env.PATH}`;
  box.env.STARTS = join(box.dir, 'starts');
  writeFileSync(box.env.STARTS, '');
  const starts = () => readFileSync(box.env.STARTS, 'utf8').split('\n').filter(Boolean);
  return { box, folder, starts };
}

test("an agent, a set-up and git have the asking shell's settings, and nothing on a box has", async () => {
  const box = new Sandbox();
  const far = await addBox(box, 'far');
  const report =
    'echo $(umask) $(ulimit -Sn) $(ulimit -Hn) $(ulimit -St) $(nice) $(greet) $(env | grep -c CALLER)';
  const hook = `#!/bin/bash\n${report} > "$HOME/$1.txt"\n`;
  writeFileSync(join(box.dir, 'report'), hook, { mode: 0o755 });
  const checkout = Checkout.create(box, {
    'agents.toml': `[worktree]\nsetup = "${box.dir}/report set-up"`,
  });
  writeFileSync(
    join(checkout.path, '.git/hooks/post-checkout'),
    hook.replace('$1.txt', 'git.txt'),
    { mode: 0o755 },
  );
  const script = `umask 027; ulimit -n 900; ulimit -Sn 300; ulimit -St 5000; renice 19 -p $$ >/dev/null
    greet() { echo hello; }; export -f greet
    "$@" spawn a --worktree --approve-setup -- ${box.dir}/report agent
    "$@" spawn b@far -- ${box.dir}/report agent; :`;
  await promisify(execFile)('bash', ['-c', script, 'bash', process.execPath, box.bin], {
    env: box.env,
    cwd: checkout.path,
  });
  const said = ({ env }, name) => readFileSync(join(env.HOME, `${name}.txt`), 'utf8');
  const settings = `0027 ${process.platform === 'linux' ? 300 : 900} 900 5000 19`;
  await expect.poll(() => said(box, 'agent')).toBe(`${settings} hello 0\n`);
  for (const name of ['set-up', 'git']) expect(said(box, name)).toContain(settings);
  await expect.poll(() => said(far, 'agent')).toMatch(/ 0\n$/);
  expect(said(far, 'agent')).not.toMatch(/0027| 900 |5000|hello/);
});

test('a conversation is resumed from where it is stored, whatever the resumer has set', async () => {
  const { box, folder, starts } = withClaude();
  const spawn = (name, env) => box.run(['spawn', name, '--', 'claude'], { env, cwd: folder(name) });
  await spawn('work', { CLAUDE_CONFIG_DIR: '/accounts/work', ANTHROPIC_API_KEY: 'sk-secret' });
  await spawn('plain', {});
  await expect.poll(starts).toHaveLength(2);
  await box.ok('broker', 'stop');

  await box.ok('resume', 'work');
  await box.run(['resume', 'plain'], { env: { CLAUDE_CONFIG_DIR: '/accounts/other' } });
  await expect
    .poll(() => starts().slice(2))
    .toEqual([
      'work [--continue] in work with /accounts/work',
      'plain [--continue] in plain with nothing',
    ]);
  const { id } = await box.agent('work');
  expect(readFileSync(join(box.home.state, 'agents', `${id}.json`), 'utf8')).not.toContain(
    'sk-secret',
  );
});

test.runIf(process.platform === 'linux')(
  'so is that of an agent that was typed into a shell',
  async () => {
    const { box, folder, starts } = withClaude();
    const { id } = await box.spawn('sh', undefined, ['--cwd', folder('repo')]);
    await box.ok(
      'send',
      'sh',
      "CLAUDE_CONFIG_DIR='/my accounts/work' claude -w",
      '--timeout',
      '30',
    );
    await expect
      .poll(() => readFileSync(join(box.home.state, 'agents', `${id}.json`), 'utf8'))
      .toContain('my accounts');
    await box.ok('broker', 'stop');
    await box.ok('resume', 'sh');
    await expect
      .poll(() => starts().at(-1))
      .toMatch(/--continue] in repo with \/my accounts\/work$/);
  },
);

test('a resume makes no second worktree, and copes with a folder and a program that have gone', async () => {
  const { box, folder, starts } = withClaude();
  const old = join(folder('old'), 'claude');
  writeFileSync(old, CLAUDE, { mode: 0o755 });
  await box.spawn('a', [old, '-w', 'fix', '--model', 'opus'], ['--cwd', folder('repo')]);
  await box.spawn('sh', undefined, ['--cwd', folder('kept')]);
  await box.ok('send', 'sh', `cd ${folder('kept/deleted')}`, '--wait');
  const { id } = await box.agent('sh');
  await expect
    .poll(() => readFileSync(join(box.home.state, 'agents', `${id}.json`), 'utf8'))
    .toContain('deleted');
  await expect.poll(starts).toHaveLength(1);
  await box.ok('broker', 'stop');
  renameSync(folder('old'), join(box.dir, 'new'));
  rmSync(folder('kept/deleted'), { recursive: true });

  const [a, sh] = await box.json('resume', '--all');
  await expect.poll(() => starts()[1]).toBe('a [--continue --model opus] in repo with nothing');
  expect(a.notice).toContain(`${old} is gone`);
  expect(sh.notice).toContain(`so it is back in ${folder('kept')}`);
});

test.runIf(process.platform === 'linux')(
  'a shell is read through a wrapper that its start-up file runs',
  async () => {
    const box = new Sandbox();
    const wrap = '[ -z "$WRAPPED" ] && WRAPPED=1 exec script -q /dev/null';
    writeFileSync(join(box.env.HOME, '.bashrc'), `PS1='$ '\n${wrap}\n`);
    await box.spawn('sh', ['bash']);
    const status = async () => (await clientOf(box).call('get', { agent: { name: 'sh' } })).status;
    await expect.poll(status).toBe('idle');
    await box.ok('send', 'sh', 'echo $WRAPPED$((6 * 7)); read -s secret', '--timeout', '30');
    await box.shows('sh', '142');
    await expect.poll(status).toMatch(/working|blocked/);
    expect((await box.run(['send', 'sh', 'not the secret'])).code).toBe(3);
  },
);

import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Checkout } from '../support/repository';
import { AGENTS_BIN, Sandbox } from '../support/sandbox';

const TEAM = `
[[agent]]
name = "api"
command = "bash --norc --noprofile"
worktree = true
prompt = "echo ran >> $HOME/prompts; echo lines=$(grep -c . $HOME/prompts)"

[[agent]]
name = "wéb"
command = ["sh", "-c", "echo port=$PORT; exec cat"]
folder = "web app"
env = { PORT = "3000" }
`;

function project(team = TEAM) {
  const box = new Sandbox();
  const checkout = Checkout.create(box, { 'agents.toml': team, 'web app/index.html': '' });
  const up = (...args) => box.run(['up', ...args], { cwd: join(checkout.path, 'web app') });
  const outcomes = async () => JSON.parse((await up('--json')).stdout).map((row) => row.outcome);
  return { box, checkout, up, outcomes };
}

test('up starts the team from anywhere in the project, and then only what is missing', async () => {
  const { box, checkout, up, outcomes } = project();
  const terminal = box.terminal(['up'], { cwd: checkout.path });
  expect(await terminal.exited).toBe(0);
  expect(terminal.text()).toMatch(/started api on the branch agents\/api[^]*started wéb/);
  const [api, web] = await box.json('ls');
  expect(web.cwd).toBe(join(checkout.path, 'web app'));
  await box.shows('api', 'lines=1');
  await box.shows('wéb', 'port=3000');

  await box.ok('rm', 'wéb');
  const again = await up();
  expect(again.code).toBe(0);
  expect(again.stdout).toBe(`api is already running, in ${api.cwd}\nstarted wéb\n`);
  expect((await box.agent('api')).instance).toBe(api.instance);

  await box.ok('broker', 'stop');
  expect(await outcomes()).toEqual(['resumed', 'resumed']);
  expect((await box.agent('api')).cwd).toBe(api.cwd);
  expect(await box.json('inbox', 'api')).toHaveLength(1);
});

test('an agent that cannot start does not stop the others', async () => {
  const { box, checkout, up, outcomes } = project(`
    agent = [
      { name = "a", command = "no-such-program" },
      { name = "b", command = "cat", host = "nowhere" },
      { name = "c", command = "cat" },
      { name = "d", command = "cat" },
    ]`);
  await box.spawn('c', ['sh'], ['--cwd', checkout.path]);
  const { code, stdout, stderr } = await up();
  expect([code, stdout]).toEqual([1, 'started d\n']);
  expect(stderr).toMatch(/a was not started: .*no-such-program/);
  expect(stderr).toMatch(/b@nowhere was not started: there is no host/);
  expect(stderr).toMatch(/c was not started: .*another command/);
  expect(await outcomes()).toEqual(['failed', 'failed', 'failed', 'running']);
});

test("another project's agent is never taken for one's own", async () => {
  const { box, checkout, up } = project(
    'agent = [{ name = "api", command = "sh" }, { name = "web", command = "sh" }]',
  );
  const other = join(box.dir, 'other shop');
  mkdirSync(other);
  cpSync(join(checkout.path, 'agents.toml'), join(other, 'agents.toml'));
  const upOther = async () => (await box.run(['up'], { cwd: other })).stdout;
  await box.spawn('web', ['sh'], ['--cwd', checkout.path]);
  expect((await up()).stdout).toMatch(/^started api\nweb is already running/);
  expect(await upOther()).toBe('started other-shop-api\nstarted other-shop-web\n');

  // Neither a shell that wanders off nor the short name coming free changes whose agent it is.
  await box.ok('send', 'other-shop-api', `cd "${checkout.path}"`, '--wait');
  await expect.poll(() => box.agent('other-shop-api')).toMatchObject({ cwd: checkout.path });
  await box.ok('rm', 'api');
  expect(await upOther()).toMatch(
    /^other-shop-api is already running.*\nother-shop-web is already/,
  );
  expect((await up()).stdout).toMatch(/^started api\n/);
});

test('a mistake anywhere in the file starts nothing', async () => {
  const { box, up } = project(`${TEAM}worktre = true\n`);
  const { code, stderr } = await up();
  expect(code).toBe(1);
  expect(stderr).toContain('line 13: agent.worktre: unknown key; did you mean "worktree"?');
  expect(existsSync(box.home.socket)).toBe(false);
});

test('the file is run only when asked for, and never from above the project', async () => {
  const box = new Sandbox();
  const file = join(box.env.HOME, 'agents.toml');
  writeFileSync(file, '\ufeff[[agent]]\r\n\r\nname = "a"\r\ncommand = "cat"\r\n');
  expect(await box.json('ls')).toEqual([]);
  const cwd = join(box.env.HOME, 'below');
  mkdirSync(cwd);
  expect((await box.run(['up'], { cwd })).stderr).toContain(`there is no file ${cwd}/agents.toml`);
  expect((await box.run(['up', '../agents.toml'], { cwd })).code).toBe(0);
  expect(await box.json('ls')).toMatchObject([{ name: 'a', cwd: box.env.HOME }]);
});

test('in a folder that has been deleted, as a removed worktree is, the error says so', () => {
  const { env } = new Sandbox();
  const script = 'mkdir gone && cd gone && rmdir ../gone && node "$0" up';
  const { status, stderr } = spawnSync('bash', ['-c', script, AGENTS_BIN], { env, cwd: env.HOME });
  expect([status, String(stderr)]).toEqual([1, expect.stringContaining('folder no longer exists')]);
});

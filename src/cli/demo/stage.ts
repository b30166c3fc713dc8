// Makes the demo's home, broker and agents, and takes them away when the demo's process has gone.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BrokerClient } from '../../client/broker-client';
import { Fleet } from '../../client/fleet';
import { localTransport } from '../../client/local-broker';
import { spawnAgent } from '../../client/spawn-agent';
import { findProgram } from '../../config/find-program';
import { type Home, findHome } from '../../config/home';
import { messageOf } from '../../protocol/errors';
import { CAST, PROJECTS } from './cast';

export type Stage = { home: string; project: string } | { error: string };

const CONFIG = `[kinds.pretend]\ncommand = "pretend"\nprompt = "^> "\nchoices = ["numbered"]\n`;
/** The person's own git settings could sign, run hooks or point at another repository. */
const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
const GIT_SETTINGS = { 'user.name': 'demo', 'user.email': 'demo@example.com' };

/** `entry` is the file that plays a pretend agent. */
export async function runStage(entry: string): Promise<void> {
  const over = new Promise((resolve) => {
    process.on('disconnect', resolve).on('SIGTERM', resolve);
    if (!process.connected) resolve(undefined);
  });
  let home: Home | undefined;
  try {
    home = findHome({ AGENTS_HOME: mkdtempSync(join(tmpdir(), 'agents-demo-')) });
    tell({ home: home.state, project: await setUp(home, entry) });
  } catch (error) {
    tell({ error: messageOf(error) });
  }
  await over;
  if (home) await clearUp(home);
  process.exit();
}

function tell(stage: Stage): void {
  // With a callback, a demo that has already gone is no error.
  process.send?.(stage, () => {});
}

async function setUp(home: Home, entry: string): Promise<string> {
  // In the hook of a repository, these would turn the demo's git on that repository.
  for (const name in process.env) if (name.startsWith('GIT_')) delete process.env[name];
  process.env.GIT_CONFIG_GLOBAL = '/dev/null';
  writeFileSync(home.configFile, CONFIG);
  const hasGit = findProgram('git', process.env.PATH) !== undefined;
  for (const [project, files] of Object.entries(PROJECTS)) {
    const folder = join(home.state, project);
    mkdirSync(folder);
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    if (hasGit) makeRepository(folder);
  }

  const fleet = await Fleet.open(home);
  for (const { name, project, worktree } of CAST) {
    await spawnAgent(fleet, name, {
      command: [process.execPath, entry, name],
      kind: 'pretend',
      cwd: join(home.state, project),
      worktree: worktree && hasGit,
    });
  }
  await fleet.local.call('setLayout', { layout: { tab: 'shop' } });
  return join(home.state, 'shop');
}

function makeRepository(cwd: string): void {
  const git = (...args: string[]) =>
    execFileSync('git', args, { cwd, env: GIT_ENV, stdio: 'pipe' });
  git('init');
  git('symbolic-ref', 'HEAD', 'refs/heads/main');
  for (const setting of Object.entries(GIT_SETTINGS)) git('config', ...setting);
  git('add', '.');
  git('commit', '--message', 'Start');
}

async function clearUp(home: Home): Promise<void> {
  // It may never have started, or the person may have stopped it.
  await new BrokerClient(localTransport(home)).call('stop', {}).catch(() => {});
  for (const folder of [home.runtime, home.state])
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { Command } from 'commander';
import { AgentsError } from '../../protocol/errors';
import type { Stage } from '../demo/stage';
import { checkIsTerminal, openSession } from '../open-session';
import { example, print } from '../output';
import { withProgress } from '../progress';

export function define(command: Command): void {
  command
    .description('try it with pretend agents: no account, no network, nothing left behind')
    .addHelpText('after', example('agents demo'))
    .action(runDemo);
}

async function runDemo(): Promise<void> {
  checkIsTerminal();
  // In a session of its own, so that it clears up however this process ends.
  const stagehand = fork(new URL('demo.js', import.meta.url), {
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const ended = once(stagehand, 'exit');
  const clearUp = async () => {
    if (stagehand.connected) stagehand.disconnect();
    await ended;
  };
  const setting = Promise.race([
    once(stagehand, 'message').then(([stage]) => stage as Stage),
    ended.then((): Stage => ({ error: 'its process ended at once' })),
  ]);
  const stage = await withProgress('setting up the demo', setting);
  if ('error' in stage) {
    await clearUp();
    throw new AgentsError(
      'failed',
      `the demo cannot start: ${stage.error}`,
      'Run "agents doctor".',
    );
  }
  process.env.AGENTS_HOME = stage.home;
  process.chdir(stage.project);
  await openSession([], {}, clearUp);
  print('The demo is over, and has left nothing behind.');
  print('For real agents, run "agents" in a project and press Ctrl+] c.');
}

import { expect, test } from 'vitest';
import { crashBroker } from '../../support/processes';
import { Sandbox } from '../../support/sandbox';
import { openTui, paneShows } from '../../tui/view';
import { DevBox } from '../support/dev-box';
import { answerTo, RealSandbox } from '../support/real-sandbox';

test('Claude Code on a box answers across an outage, and resumes there after a reboot', async () => {
  const machine = await RealSandbox.create();
  const { command, env, cwd } = machine.prepare('claude');
  const laptop = new Sandbox();
  const box = await DevBox.addedTo(laptop, 'box', { machine });
  // Only a login shell there knows the way to the model.
  const exports = Object.entries(env).map(([name, value]) => `export ${name}='${value}'\n`);
  box.writeHome('.bash_profile', exports.join(''));
  await laptop.spawn('a@box', command, ['--cwd', cwd]);

  const { reached, release } = machine.model.hold('which bird');
  const sent = laptop.run(['send', 'a@box', 'which bird', '--wait']);
  await reached;
  box.network.cut();
  release();
  await machine.reaches('a', { status: 'done' });
  box.network.restore();
  expect(await sent).toMatchObject({ code: 0, stdout: `${answerTo('which bird')}\n` });

  box.network.cut();
  await crashBroker(machine, 'SIGTERM');
  const terminal = await openTui(laptop);
  await paneShows(terminal, 'a@box', 'unreachable', 'top');
  box.network.restore();
  await machine.reaches('a', { status: 'idle', composer: 'empty' });
  await paneShows(terminal, 'a@box', answerTo('which bird'));
  terminal.type('a draft');
  await machine.reaches('a', { composer: 'draft' });
  expect(machine.model.prompts()).toHaveLength(1);
});

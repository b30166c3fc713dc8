import { expect, test } from 'vitest';
import { Checkout } from '../../support/repository';
import { Sandbox } from '../../support/sandbox';
import { PREFIX, openTui, paneShows, showsPanes } from '../../tui/view';
import { DevBox } from '../support/dev-box';

test('the dialog starts an agent in a worktree on a box, and the diff and the filter reach it', async () => {
  const laptop = new Sandbox();
  const box = await DevBox.addedTo(laptop);
  Checkout.create(box.machine);
  await laptop.spawn('here');
  const terminal = await openTui(laptop);
  const [up, down, right] = ['\x1b[A', '\x1b[B', '\x1b[C'];
  terminal.type(`${PREFIX}cbash\tfar${down}${down}${right}${up}my\t`);
  await terminal.waitFor(/Folder +my projé's 仓库\/[^]*Host +box/);
  terminal.type(`${down}${down}y${down}echo two >> a.txt; echo $((6 * 7))\r`);
  await paneShows(terminal, 'far@box', /^42$/m);
  await paneShows(terminal, 'far@box', 'agents/far', 'bottom');

  terminal.type(`${PREFIX}g`);
  await terminal.waitFor(/Diff of far@box[^]*\+two/);
  terminal.type(`${PREFIX}fhost local\r`);
  await showsPanes(terminal, '*here');
  expect(await box.machine.agent('far')).toMatchObject({ branch: 'agents/far' });
});

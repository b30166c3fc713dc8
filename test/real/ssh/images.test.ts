// Images from the laptop, for the agents of a box.
import { spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Sandbox } from '../../support/sandbox';
import { openTui, paneShows, PREFIX } from '../../tui/view';
import { addDesktop } from '../support/desktop';
import { DevBox } from '../support/dev-box';
import { RealSandbox } from '../support/real-sandbox';

const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);
const paste = (text) => `\x1b[200~${text}\x1b[201~`;
const sumOf = (bytes) => createHash('md5').update(bytes).digest('hex');

function imageOn(laptop, name, bytes) {
  const path = join(laptop.env.HOME, name);
  writeFileSync(path, bytes);
  return path;
}

/** Gives what puts a file on the laptop's clipboard. */
async function desktopFor(laptop) {
  await addDesktop(laptop);
  return (path) => {
    const args = ['-selection', 'clipboard', '-target', 'image/png', path];
    return once(spawn('xclip', args, { env: laptop.env, stdio: 'ignore' }), 'exit');
  };
}

test("Claude Code on a box shows a pasted image, and the clipboard's, as attachments", async () => {
  const machine = await RealSandbox.create();
  const laptop = new Sandbox();
  const copy = await desktopFor(laptop);
  await DevBox.addedTo(laptop, 'box', { machine });
  await machine.spawnReal('a', 'claude');
  const image = imageOn(laptop, 'Screen Shot.png', PIXEL);
  const tui = await openTui(laptop);
  await paneShows(tui, 'a@box', 'idle', 'top');
  tui.type(`${PREFIX}v`);
  await tui.waitFor('the clipboard holds no image');
  tui.type(paste(`'${image}' `));
  await paneShows(tui, 'a@box', '[Image #1]');
  await copy(image);
  tui.type(`${PREFIX}v`);
  await paneShows(tui, 'a@box', '[Image #2]');
  // Both machines share a disk here, so the original would have done as well.
  expect(existsSync(join(machine.home.state, 'attachments'))).toBe(true);
});

test("an image shows its progress, keeps its place among the keys, and delays no other pane's", async () => {
  const laptop = new Sandbox();
  const box = await DevBox.addedTo(laptop);
  await box.machine.spawn('a');
  await box.machine.spawn('b');
  const bytes = randomBytes(2_000_000);
  const image = imageOn(laptop, 'big.png', bytes);
  const tui = await openTui(laptop, { cols: 240 });
  await paneShows(tui, 'b@box', '$');

  // A pane's program sets the clipboard to the path, and the person pastes that.
  tui.type(`printf '\\e]52;c;${btoa(`${image} `)}\\a'; clear; echo $((6 * 7))\r`);
  await paneShows(tui, 'a@box', /^42$/m);
  tui.type(`echo ${paste(`${image} `)}\r`);
  await paneShows(tui, 'a@box', /^\/.*big.png$/m);
  expect(existsSync(join(box.machine.home.state, 'attachments'))).toBe(false);

  box.network.bitsPerSecond = 300_000;
  tui.type(`${paste(`'${image}'`)}never\r`);
  await paneShows(tui, 'a@box', /\d% of big.png sent/, 'bottom');
  tui.type('\x03');
  await tui.waitFor('the image and the keys after it were not sent');

  tui.type(`md5sum ${paste(`'${image}'`)}\r`);
  await paneShows(tui, 'a@box', /[1-9]% of big.png sent/, 'bottom');
  tui.type(`${PREFIX}2echo $((7 * 7))\r`);
  await paneShows(tui, 'b@box', /^49$/m);
  await paneShows(tui, 'a@box', /% of big.png sent/, 'bottom');
  // HTTP/2 alone would let 64 KB queue up, which is 46 packets.
  expect(box.network.longestQueue).toBeLessThan(20);
  box.network.bitsPerSecond = Infinity;
  const { text } = await paneShows(tui, 'a@box', `${sumOf(bytes)}  ${box.machine.home.state}`);
  expect(text).not.toContain('never');

  await laptop.ok('send', 'b@box', 'md5sum', '--attach', image, '--wait');
  await laptop.shows('b@box', sumOf(bytes));
});

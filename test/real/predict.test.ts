import { setTimeout as pause } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { cellAt, openTui, paneShows } from '../tui/view';
import { EVENTS } from './relay/front';
import { withRelay } from './relay/relay';
import { DevBox } from './support/dev-box';
import { KINDS, RealSandbox } from './support/real-sandbox';
import { Sandbox } from '../support/sandbox';

function underlined({ xterm }) {
  let text = '';
  for (let y = 0; y < xterm.rows; y++) {
    for (let x = 0; x < xterm.cols; x++) {
      const cell = cellAt(xterm, x, y);
      if (cell.isUnderline()) text += cell.getChars();
    }
  }
  return text;
}

async function overSlowLink(machine) {
  const laptop = new Sandbox();
  const { network } = await DevBox.addedTo(laptop, 'box', { machine });
  network.roundTripMs = 100;
  const terminal = await openTui(laptop, { cols: 100 });
  return { terminal, network, shows: (expected) => paneShows(terminal, 'a@box', expected) };
}

/** Types while nothing can pass, so that whatever appears is a guess. */
async function expectGuesses({ terminal, network, shows }) {
  for (const typed of ['q', 'qz']) {
    terminal.type(typed.at(-1));
    await shows(new RegExp(`\\s${typed}(\\s|$)`));
    await terminal.waitFor(() => !underlined(terminal).includes(typed.at(-1)));
  }
  network.freeze();
  terminal.type('\x7fuick 漢x\x7f');
  await terminal.waitFor(
    (text) => text.includes('quick 漢') && underlined(terminal).includes('uick 漢'),
  );
  network.restore();
  terminal.type('!');
  await terminal.waitFor(
    (text) => text.includes('quick 漢!') && !underlined(terminal).includes('!'),
  );
  expect(underlined(terminal)).not.toContain('uick');
}

test.each(KINDS)("keys show ahead of their echo in %s's composer", async (kind) => {
  const machine = await RealSandbox.create();
  await machine.spawnReal('a', kind, { flags: ['--size', '98x27'] });
  const link = await overSlowLink(machine);
  await link.shows(/\S/);
  await expectGuesses(link);
});

test.each([[['bash', '--norc']], [['zsh', '-f']], [['fish', '--no-config']]])(
  'keys show ahead of their echo in %j',
  async (command) => {
    const machine = new Sandbox();
    await machine.spawn('a', command, ['--size', '98x27']);
    const link = await overSlowLink(machine);
    await link.shows(/[$#%>]$/m);
    await expectGuesses(link);
  },
);

test('a password is never drawn, and a guess goes when the link does', async () => {
  const machine = new Sandbox();
  await machine.spawn('a');
  const { terminal, network, shows } = await overSlowLink(machine);
  await shows('$');
  terminal.type('r');
  await shows('$ r');
  terminal.type('ead -sp "Pass""word: " w; echo "got ${#w}"\r');
  await shows('Password:');
  for (const letter of 'rЖЖЖ\r') terminal.type(letter);
  await shows(/got 4\n\$/);
  expect(terminal.output).not.toContain('Ж');

  terminal.type('k');
  await shows('$ k');
  network.freeze();
  terminal.type('eys');
  await shows('$ keys');
  await shows(/\$ k$/m);
});

test('a Relay worker whose echoes are slow gets guesses too', async () => {
  const { box, front } = await withRelay({ a: undefined });
  const terminal = await openTui(box);
  await paneShows(terminal, 'a@r', '$');
  terminal.type('q');
  await paneShows(terminal, 'a@r', '$ q');
  front.stall(EVENTS);
  terminal.type('u');
  // The delay of the link, and not a wait for anything.
  await pause(500);
  front.restore();
  await terminal.waitFor((text) => text.includes('$ qu') && !underlined(terminal));

  front.stall(EVENTS);
  terminal.type('ick');
  await terminal.waitFor(() => underlined(terminal) === 'ick');
  front.restore();
  await terminal.waitFor((text) => text.includes('$ quick') && !underlined(terminal));
});

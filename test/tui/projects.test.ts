import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readArrangement } from '../../src/tui/layout/arrangement';
import { Tabs } from '../../src/tui/layout/tabs';
import { addBox } from '../support/local-box';
import { releasedBin } from '../support/released';
import { Checkout } from '../support/repository';
import { Sandbox } from '../support/sandbox';
import { PREFIX, clickOn, openTui, paneOf, paneShows, showsPanes, spawnAll } from './view';

test('each project has a tab with its own layout, and the sidebar leads to any agent', async () => {
  const box = new Sandbox();
  await spawnAll(box, { shop: ['api', 'web'], docs: ['guide', 'faq'] });
  const terminal = await openTui(box, { cols: 160 });
  await terminal.waitFor(/ docs 2 ─[^]* shop 2 ─[^]* all 4 │ docs 2 │ shop 2 │ page 1\/1/);
  terminal.type(`${PREFIX})${PREFIX}L`);
  await showsPanes(terminal, 'faq *guide');
  terminal.type(`${PREFIX})${PREFIX}z`);
  await showsPanes(terminal, '*api');
  terminal.type(clickOn(terminal, 'faq'));
  await showsPanes(terminal, '*faq guide');
  terminal.type(`${PREFIX}Sjj\rtyped`);
  await showsPanes(terminal, '*web');
  await paneShows(terminal, 'web', 'typed');
  terminal.type(clickOn(terminal, 'all 4'));
  await showsPanes(terminal, '*api web guide faq');

  // Closing the window is leaving too.
  terminal.type(`${PREFIX}s${PREFIX})${PREFIX}mhalf a thought`);
  await terminal.waitFor('half a thought');
  await terminal.close();
  for (const event of ['start', 'stop']) await box.ok('report', 'web', event);
  const again = await openTui(box, { cols: 160 });
  await again.waitFor(/since you left \d+[sm] ago: web finished/);
  await showsPanes(again, '*faq guide');
  expect(paneOf(again, 'faq').x).toBe(1);
  again.type(`${PREFIX}m`);
  await again.waitFor('half a thought');
});

test('a shell or a command opens beside the agent, in its folder, and closes when it exits', async () => {
  const box = new Sandbox();
  mkdirSync(box.env.AGENTS_HOME);
  // Both take keys that are also defaults.
  writeFileSync(
    box.home.configFile,
    '[keys]\nzoom = "s"\n[commands.where]\nkey = "("\ncommand = "basename \\"$PWD\\"; read _; echo it broke; exit 3"\n',
  );
  await spawnAll(box, { 'my shop': ['api', 'web'] });
  const terminal = await openTui(box, { cols: 130 });
  terminal.type(`${PREFIX}%basename "$PWD"\r`);
  const shell = await paneShows(terminal, 'api-sh', /^my shop$/m);
  await showsPanes(terminal, 'api *api-sh web');
  const api = paneOf(terminal, 'api');
  expect([shell.x, shell.y, api.text.trim()]).toEqual([api.x + api.cols + 2, api.y, '']);

  terminal.type(`${PREFIX}"`);
  await showsPanes(terminal, 'api api-sh web *api-sh-2');
  terminal.type('exit\r');
  await showsPanes(terminal, 'api *api-sh web');
  // A split that would be cramped gets the whole screen.
  terminal.type(`${PREFIX}(`);
  await paneShows(terminal, 'api-where', 'my shop');
  await showsPanes(terminal, 'api api-sh *api-where');
  terminal.type('\r');
  await terminal.waitFor('api-where exited with code 3: it broke');
  terminal.type(`${PREFIX}2exit\r`);
  await showsPanes(terminal, '*api web');
  expect((await box.json('ls')).map(({ name }) => name)).toEqual(['api', 'web']);
  terminal.type(`${PREFIX}s`);
  await showsPanes(terminal, '*api');
});

test("a new agent starts in the focused one's project and not in its worktree, with the last program", async () => {
  const box = new Sandbox();
  await Checkout.create(box, undefined, 'shop').spawn('api');
  await spawnAll(box, { docs: ['guide'] });
  const terminal = await openTui(box);
  terminal.type(`${PREFIX}ccat -v\r`);
  await showsPanes(terminal, 'api guide *cat');
  terminal.type(`${PREFIX}2${PREFIX}c\r`);
  await showsPanes(terminal, 'api guide cat *cat-2');
  expect((await box.json('ls')).slice(2)).toMatchObject([
    { cwd: join(box.env.HOME, 'shop') },
    { cwd: join(box.env.HOME, 'docs'), command: ['cat', '-v'] },
  ]);
});

test('a shell beside an agent on a box opens there, and an older box still has its project', async () => {
  const laptop = new Sandbox();
  const far = new Sandbox();
  far.bin = releasedBin();
  await addBox(laptop, 'box', far);
  mkdirSync(join(far.env.HOME, 'site'));
  await far.spawn('web', ['cat'], ['--cwd', 'site']);
  const terminal = await openTui(laptop);
  await paneShows(terminal, 'web@box', /idle|running/, 'top');
  terminal.type(`${PREFIX}"echo "$PWD"\r`);
  await paneShows(terminal, 'web-sh@box', join(far.env.HOME, 'site'));
  terminal.type(`exit\r${PREFIX}w`);
  await terminal.waitFor(/site 1 ─[^]*web@box/);
  terminal.type('/');
  await terminal.waitFor(/History of all agents[^]*│ .*box.*(older|upgrade)/i);
});

test('whatever is split, moved or removed, the tiles cover the area once and hold the focus', () => {
  const index = fc.nat(20);
  const step = fc.oneof(
    fc.tuple(fc.constant('split'), fc.constantFrom('right', 'down')),
    fc.tuple(fc.constantFrom('remove', 'goTo', 'cd', 'turn'), index),
    fc.tuple(
      fc.constant('resize'),
      fc.constantFrom('cols', 'rows'),
      fc.integer({ min: -40, max: 40 }),
    ),
    fc.tuple(fc.constantFrom('toggleZoom', 'nextLayout', 'promote', 'enlarge')),
  );
  const size = fc.record({
    cols: fc.integer({ min: 4, max: 200 }),
    rows: fc.integer({ min: 3, max: 50 }),
  });
  const property = fc.property(size, fc.array(step, { size: 'medium' }), (size, steps) => {
    const area = { x: 30, y: 0, ...size };
    const tabs = new Tabs(readArrangement(null));
    let made = 0;
    const make = () => ({
      id: `${++made}`,
      name: `${made}`,
      host: 'local',
      status: 'blocked',
      project: `${made % 2}`,
    });
    let agents = [make(), make(), make(), make()];
    const update = () => tabs.update(agents, () => area);
    update();
    for (const [what, ...args] of steps) {
      const [agent, focused] = [agents[args[0] % agents.length], tabs.board.focused];
      if (what === 'split') {
        const shell = make();
        void tabs.split(shell, focused, args[0], async () => {
          agents = [...agents, shell];
          update();
          tabs.goTo(shell.id);
          tabs.board.makeRoomForSplit();
        });
      } else if (what === 'remove')
        agents = agents.filter((each) => each !== agent || agents.length === 1);
      else if (what === 'goTo') tabs.goTo(agent.id);
      else if (what === 'cd') agent.project = `${args[0] % 3}`;
      else if (what === 'turn') tabs.turn(1);
      else tabs.board[what](...args);
      update();

      if (['cd', 'remove'].includes(what) && agents.includes(focused))
        expect(tabs.board.focused).toBe(focused);
      const covered = new Uint8Array(size.cols * size.rows);
      for (const { rect } of tabs.board.tiles) {
        for (let y = rect.y; y < rect.y + rect.rows; y++) {
          for (let x = rect.x; x < rect.x + rect.cols; x++) covered[y * size.cols + x - area.x]++;
        }
      }
      expect(covered.every((times) => times === 1)).toBe(true);
      expect(tabs.board.tiles.map((tile) => tile.agent)).toContain(tabs.board.focused);
    }
  });
  fc.assert(property, { seed: 16, numRuns: 60 });
});

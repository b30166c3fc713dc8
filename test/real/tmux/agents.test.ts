// Real coding agents that were started in tmux before we came.
import { describe, expect, test } from 'vitest';
import { shellQuote } from '../../../src/protocol/shell-quote';
import { openTui, paneShows, PREFIX } from '../../tui/view';
import { answerTo, RealSandbox } from '../support/real-sandbox';
import { BUILDS, Tmux } from './tmux';

const READY = { status: expect.stringMatching(/idle|done/), composer: 'empty' };

async function inTmux(kind, program, ready) {
  const box = await RealSandbox.create();
  const { command, cwd } = box.prepare(kind);
  const tmux = new Tmux(box, program);
  tmux.session('s', undefined, ['-c', cwd]);
  tmux.run('send-keys', '-t', '%0', command.map(shellQuote).join(' '), 'Enter');
  await tmux.shows('%0', ready);
  return { box, tmux };
}

async function move(tui) {
  tui.type(`${PREFIX}M`);
  await tui.waitFor('Move s-0@t over?');
  tui.type('y');
  await tui.waitFor('s-0@t is now s-0');
}

describe.each(BUILDS)("$build's tmux", ({ program, missing }) => {
  test.skipIf(missing)(
    "Claude Code is offered, takes messages between a typist's, and moves over",
    async () => {
      const { box, tmux } = await inTmux('claude', program, '❯');
      const tui = box.terminal(['tui'], { cols: 200 });
      await tui.waitFor('show the agent that runs in tmux');
      tui.type('t');
      await paneShows(tui, 's-0@tmux', '❯');
      await box.ok('host', 'rm', 'tmux');
      await tmux.add();
      await tmux.reaches('s-0', { kind: 'claude', cwd: box.project, ...READY });
      await box.ok('send', 's-0@t', 'which bird\nof the two', '--wait');
      await tmux.shows('%0', answerTo('which bird\nof the two').split('\n')[0]);

      const person = await tmux.attach('s');
      person.type('/clear');
      await tmux.reaches('s-0', { composer: 'draft' });
      person.type('\r');
      await tmux.reaches('s-0', READY);
      person.type('my own');
      const sent = box.run(['send', 's-0@t', 'from outside', '--wait']);
      await tmux.reaches('s-0', { composer: 'draft', held: 1 });
      tui.type(`${PREFIX}M`);
      await tui.waitFor('s-0@t stays where it is');
      person.type(' words');
      await tmux.shows('%0', 'my own words');
      person.type('\r');
      expect(await sent).toMatchObject({ code: 0 });
      const prompts = box.model.prompts().map((prompt) => prompt.trim());
      expect(prompts).toEqual(['which bird\nof the two', 'my own words', 'from outside']);

      await tmux.reaches('s-0', READY);
      await move(tui);
      await box.reaches('s-0', { kind: 'claude', host: 'local', ...READY });
      await box.shows('s-0', answerTo('my own words'));
      // Only hooks give the answer.
      expect(await box.ok('send', 's-0', 'and now', '--wait')).toBe(`${answerTo('and now')}\n`);
      await tmux.reaches('s-0', { kind: 'shell' });
    },
  );
});

test('Codex moves over once it has a conversation, and not before', async () => {
  const { box, tmux } = await inTmux('codex', undefined, '›');
  await tmux.add();
  const tui = await openTui(box, { cols: 200 });
  await tmux.reaches('s-0', { kind: 'codex', ...READY });
  await paneShows(tui, 's-0@t', 'idle', 'top');
  tui.type(`${PREFIX}M`);
  await tui.waitFor('does not show which conversation');
  await box.ok('send', 's-0@t', 'which bird', '--wait');
  await move(tui);
  await box.shows('s-0', answerTo('which bird'));
});

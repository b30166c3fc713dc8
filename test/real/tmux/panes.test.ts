// `host add --tmux`, with shells in the panes.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ControlClient } from '../../../src/broker/hosts/tmux/control-client';
import { PANE_FORMAT, parsePanes } from '../../../src/broker/hosts/tmux/facts';
import { typeInto } from '../../../src/broker/hosts/tmux/pane-input';
import { drive } from '../../support/clients';
import { crashBroker } from '../../support/processes';
import { releasedBin } from '../../support/released';
import { AGENTS_BIN, Sandbox } from '../../support/sandbox';
import { keyLogger, openTui, paneShows, PREFIX } from '../../tui/view';
import { BUILDS, Tmux } from './tmux';

const IDLE = { status: 'idle', composer: 'empty' };

async function isHeld(box, address, text, reason) {
  const { code, stdout } = await box.run(['send', address, text, '--json']);
  expect(code, stdout).toBe(3);
  await expect.poll(async () => (await box.json('inbox')).at(-1).reason).toMatch(reason);
}

describe.each(BUILDS)("$build's tmux", ({ program, missing }) => {
  const it = test.skipIf(missing);
  function start() {
    const box = new Sandbox();
    return { box, tmux: new Tmux(box, program) };
  }

  it('panes are agents, which come and go, and a respawn or a restart makes new ones', async () => {
    const { box, tmux } = start();
    expect((await box.run(['host', 'add', 't', '--tmux', 'default'])).stderr).toContain(
      'no tmux server',
    );
    tmux.session('my work');
    tmux.run('send-keys', '-t', '%0', 'seq 100', 'Enter');
    await tmux.shows('%0', /^100\n\$/m);
    await tmux.add();
    const [first] = await box.json('ls');
    expect(first).toMatchObject({
      name: 'my-work-0',
      host: 't',
      kind: 'shell',
      cwd: box.env.HOME,
      ...IDLE,
    });
    expect(await box.ok('read', 'my-work-0@t', '--lines', '200')).toBe(
      `${tmux.text('%0', '-S', '-')}\n`,
    );

    const repository =
      'git init -q api; cd api; git -c user.name=a -c user.email=a@b commit -qm x --allow-empty';
    await box.ok('send', 'my-work-0@t', `${repository}\necho 'é;#{pid}"$x' >new`, '--wait');
    await tmux.reaches('my-work-0', { cwd: join(box.env.HOME, 'api'), project: 'api' });
    expect(await box.ok('diff', 'my-work-0@t')).toContain('+é;#{pid}"$x');

    tmux.run('rename-session', '-t', '$0', 'other');
    tmux.session('second', ['sleep', '600'], ['-n', 'build']);
    tmux.run('new-session', '-d', '-s', 'grouped', '-t', 'other');
    await tmux.reaches('build-1', { kind: 'unknown' });
    tmux.run('kill-session', '-t', 'other');
    await box.ok('send', 'my-work-0@t', 'echo $((6 * 7))', '--wait');
    await box.shows('my-work-0@t', /^42\n\$$/m);

    tmux.run('set', '-g', 'remain-on-exit', 'on');
    // Several times, since tmux itself misses some ends.
    for (let exitCode = 1; exitCode <= 6; exitCode++) {
      const { instance } = await tmux.agent('build-1');
      tmux.run('respawn-pane', '-k', '-t', '%1', `read _; exit ${exitCode}`);
      await expect
        .poll(async () => (await tmux.agent('build-1'))?.instance ?? instance)
        .not.toBe(instance);
      await box.ok('keys', 'build-1@t', 'Enter');
      await tmux.reaches('build-1', { status: 'exited', exitCode });
    }

    tmux.stop();
    await expect.poll(() => tmux.agent('my-work-0')).toBeUndefined();
    expect(await box.json('host', 'ls')).toMatchObject([{ type: 'tmux', state: 'unreachable' }]);
    tmux.session('my work');
    await tmux.reaches('my-work-0', IDLE);
    expect((await tmux.agent('my-work-0')).instance).not.toBe(first.instance);
    await box.ok('kill', 'my-work-0@t');
    await expect.poll(() => box.json('ls')).toEqual([]);
  });

  it('a message waits for a typist, copy mode and a crash of ours, and keys never reach a successor', async () => {
    const { box, tmux } = start();
    tmux.session('s');
    tmux.run('split-window', '-d', ...keyLogger());
    await tmux.add();
    const person = await tmux.attach('s');
    person.type('echo mine');
    await tmux.shows('%0', 'echo mine');
    await isHeld(box, 's-0@t', 'echo $((6 * 7))', /draft|typing/);
    await crashBroker(box);
    expect(await box.json('inbox')).toMatchObject([{ state: 'held' }]);
    person.type('\r');
    await tmux.shows('%0', /^mine\n\$ echo \$\(\(6 \* 7\)\)\n42$/m);

    // Keys that show nothing: the cursor is at the start of the line already.
    const activity = () => tmux.run('display-message', '-p', '-t', 's', '#{session_activity}');
    const before = activity();
    const typing = setInterval(() => person.type('\x02\x02'), 200);
    onTestFinished(() => clearInterval(typing));
    await expect.poll(activity).not.toBe(before);
    await isHeld(box, 's-0@t', 'echo $((7 * 7))', 'typing there in tmux').finally(() =>
      clearInterval(typing),
    );
    tmux.run('copy-mode', '-t', '%0');
    await expect.poll(async () => (await box.json('inbox')).at(-1).reason).toContain('copy mode');
    expect((await box.run(['keys', 's-0@t', 'q'])).stderr).toContain('copy mode');
    tmux.run('set', '-w', 'synchronize-panes', 'on', ';', 'send-keys', '-t', '%0', '-X', 'cancel');
    await expect
      .poll(async () => (await box.json('inbox')).at(-1).reason)
      .toContain('synchronize-panes');
    tmux.run('set', '-w', 'synchronize-panes', 'off');
    await tmux.shows('%0', /^49$/m);

    await tmux.reaches('s-1', { notice: null });
    const input = drive(box, await tmux.agent('s-1'));
    input.link.write(Buffer.from('one\0\x1b[200~two\x1b[201~'));
    await tmux.shows('%1', /^ready one\^@two$/);
    tmux.run('respawn-pane', '-k', '-t', '%1');
    input.link.write(Buffer.from('three'));
    await expect.poll(() => input.notices.length).toBeGreaterThan(0);
    await tmux.shows('%1', /^ready$/);
    expect(tmux.run('list-buffers')).toBe('');
  });

  it('tmux itself refuses a message if a key has come since we last asked', async () => {
    const { tmux } = start();
    tmux.session('s', keyLogger());
    await tmux.shows('%0', 'ready');
    const person = await tmux.attach('s');
    const client = new ControlClient({ program, target: tmux.socket }, '$0');
    onTestFinished(() => client.close());
    await once(client, 'attached');
    const list = `list-panes -F ${PANE_FORMAT}`;
    const [facts] = await client.ask(list, 1, ([lines]) => parsePanes(lines));
    await typeInto(client, facts, Buffer.from('one '), true);
    await expect.poll(() => Date.now() / 1000).toBeGreaterThan(Number(facts.sessionActivity) + 1.1);
    person.type('two ');
    await tmux.shows('%0', 'two');
    await expect(typeInto(client, facts, Buffer.from('never'), true)).rejects.toThrow('typing');
    await typeInto(client, facts, Buffer.from('three'), false);
    await tmux.shows('%0', /^ready one two three$/);
  });

  it('after a flood, and after one that we were too slow for, our copy equals capture-pane', async () => {
    const { box, tmux } = start();
    tmux.session('s');
    await tmux.add();
    const line = (n) =>
      `\x1b[3${n % 8}m${n} 漢字\tü %end 1 1 1 \\033\x1bktitle\x1b\\ ${'x'.repeat(n % 170)}\x1b[m\n`;
    writeFileSync(
      join(box.env.HOME, 'flood'),
      Array.from({ length: 30_000 }, (_, n) => line(n)).join(''),
    );
    const ours = async () =>
      (await box.ok('read', 's-0@t', '--lines', '1000')).trimEnd().split('\n').slice(-900);
    const tabless = (row) => row.replace(/\s+/g, ' ');
    const theirs = () => tmux.text('%0', '-S', '-').split('\n').slice(-900).map(tabless);

    await box.ok('send', 's-0@t', 'cat flood; echo $((6 * 7))');
    await tmux.shows('%0', /^42\n\$$/m);
    expect((await ours()).map(tabless)).toEqual(theirs());

    const { pid } = await box.json('broker', 'status');
    process.kill(pid, 'SIGSTOP');
    tmux.run('send-keys', '-t', '%0', 'tac flood; echo $((7 * 7))', 'Enter');
    // tmux gives up on output that has waited for 2 s, and shows no sign of that until we read again.
    await sleep(3000);
    process.kill(pid, 'SIGCONT');
    await tmux.shows('%0', /^49\n\$$/m);
    await expect.poll(async () => (await ours()).map(tabless)).toEqual(theirs());
    await tmux.reaches('s-0', { composer: 'empty' });
  });

  it('only a window that nobody has open is resized, and host rm puts everything back', async () => {
    const { box, tmux } = start();
    tmux.session('alone', ['vim', '-u', 'NONE', '-c', 'normal ihello']);
    tmux.session('watched');
    await tmux.attach('watched', { cols: 150, rows: 45 });
    await tmux.shows('%0', 'hello');
    const sizes = () =>
      tmux.run('list-windows', '-a', '-F', '#{window_width}x#{window_height} #{window-size}');
    const everything = () => [
      sizes(),
      tmux.run('list-clients', '-F', '#{client_pid}'),
      tmux.run('show', '-w', '-t', '@0'),
      tmux.run('show-environment', '-t', 'alone'),
    ];
    const before = everything();
    await tmux.add();
    const tui = await openTui(box);
    const { cols, rows } = await paneShows(tui, 'alone-0@t', 'hello');
    await expect.poll(sizes).toBe(`${cols}x${rows} latest\n150x44 latest`);
    tui.type('A there');
    await paneShows(tui, 'alone-0@t', 'hello there');
    tui.type(`${PREFIX}2echo $((6 * 7))\r`);
    await tmux.shows('%1', /^42$/m);
    await paneShows(tui, 'watched-1@t', 'tmux keeps the size', 'bottom');
    await tui.close();

    // With output on its way, a client that has lost its broker would not leave by itself.
    tmux.run('send-keys', '-t', '%1', 'while sleep 0.02; do echo; done', 'Enter');
    await crashBroker(box);
    await box.ok('ls');
    await box.ok('host', 'rm', 't');
    await expect.poll(everything).toEqual(before);
  });
});

test('a prompt from before we came is trusted only if it can hide no draft', async () => {
  const box = new Sandbox();
  const tmux = new Tmux(box);
  tmux.session('s');
  tmux.session('t');
  await tmux.shows('%0', '$');
  tmux.run('send-keys', '-t', '%0', 'make > ', ';', 'send-keys', '-t', '%1', 'head -1', 'Enter');
  await tmux.shows('%0', '$ make >');
  await expect.poll(() => tmux.format('%1', '#{pane_current_command}')).toBe('head');
  await tmux.add();
  await isHeld(box, 's-0@t', 'never', /draft|where the prompt ends/);
  tmux.run('send-keys', '-t', '%1', 'C-d');
  await box.ok('send', 't-1@t', 'echo $((6 * 7))', '--wait');
  await tmux.shows('%1', /^42$/m);
  expect(tmux.text('%0')).toBe('$ make >');
});

test('the pane of our own TUI is left out, and a released client can use the others', async () => {
  const box = new Sandbox();
  const tmux = new Tmux(box);
  tmux.session('a');
  tmux.session('b');
  await tmux.add();
  tmux.run('send-keys', '-t', '%1', AGENTS_BIN, 'Enter');
  await tmux.shows('%1', 'a-0@t');
  await expect.poll(() => tmux.agent('b-1')).toBeUndefined();
  tmux.run('send-keys', '-t', '%1', 'C-]', '%');
  await expect.poll(() => box.agent('a-0-sh')).toMatchObject({ host: 'local' });
  tmux.run('send-keys', '-t', '%1', 'C-]', 'd');
  await tmux.reaches('b-1', { kind: 'shell' });

  box.bin = releasedBin();
  expect(await box.json('host', 'ls')).toMatchObject([{ name: 't', state: 'connected' }]);
  await box.ok('send', 'a-0@t', 'echo $((6 * 7))', '--wait');
  await tmux.shows('%0', /^42$/m);
});

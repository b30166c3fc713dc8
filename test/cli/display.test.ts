import { expect, test } from 'vitest';
import { Checkout } from '../support/repository';
import { Sandbox } from '../support/sandbox';

/** The column at which a word starts, by cells and not by characters. */
function cellOf(terminal, y, word) {
  const line = terminal.xterm.buffer.active.getLine(y);
  const x = Array.from({ length: line.length }, (_, at) => at).find(
    (at) => line.getCell(at).getChars() && line.translateToString(true, at).startsWith(word),
  );
  return { x, cell: line.getCell(x) };
}

test('ls is an aligned table, coloured only on a terminal', async () => {
  const box = new Sandbox();
  await box.spawn('名前です', ['cat']);
  await box.spawn('b', ['cat']);
  await box.ok('report', 'b', 'blocked');
  const terminal = box.terminal(['ls']);
  await terminal.exited;
  const kinds = [cellOf(terminal, 0, 'KIND'), ...[2, 3].map((y) => cellOf(terminal, y, 'unknown'))];
  expect(kinds.map(({ x }) => x)).toEqual([12, 12, 12]);
  expect(kinds[0].cell.isBold()).toBeTruthy();
  expect(cellOf(terminal, 3, 'blocked').cell.isFgDefault()).toBe(false);

  const plain = box.terminal(['ls'], { env: { NO_COLOR: '1' } });
  await plain.exited;
  expect(plain.output).toContain('blocked');
  expect(plain.output + (await box.ok('ls'))).not.toContain('\x1b');
});

test('long work shows its progress on stderr, and clears it', async () => {
  const box = new Sandbox();
  const setup = 'until test -e "$HOME/$AGENTS_NAME"; do sleep 0.1; done';
  const { path } = Checkout.create(box, { 'agents.toml': `worktree.setup = '${setup}'` });
  const home = new Checkout(box, box.env.HOME);
  const flags = ['--worktree', '--approve-setup', '--cwd', path];

  const terminal = box.terminal(['spawn', 'a', ...flags, '--', 'cat']);
  await terminal.waitFor(/\d s {2}making a worktree for a/);
  home.write({ a: '' });
  expect(await terminal.exited).toBe(0);
  expect(terminal.text()).toMatch(/^started a on the branch/);

  const { child, done } = box.start(['spawn', 'b', '--json', ...flags, '--', 'cat']);
  // The sandbox is the one reader of the pipe, so the first bytes are only waited for.
  await expect.poll(() => child.stderr.bytesRead).toBeGreaterThan(0);
  home.write({ b: '' });
  const { stdout, stderr } = await done;
  expect(JSON.parse(stdout).name).toBe('b');
  expect(stderr).toMatch(/^agents: making a worktree for b, .*\.\.\.\n$/);
});

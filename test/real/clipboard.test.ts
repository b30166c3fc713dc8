import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox';
import { PREFIX } from '../tui/view';
import { addDesktop } from './support/desktop';

test("a copy goes to this desktop's clipboard, and is said to be there only if it is", async () => {
  const box = new Sandbox();
  await addDesktop(box);
  await box.spawn('a', ['sh', '-c', 'echo three; echo two; echo één 日本; cat']);
  const clipboard = () =>
    execFileSync('xclip', ['-selection', 'clipboard', '-out'], { env: box.env }).toString();
  async function copy(rowsUp, env, said) {
    const terminal = box.terminal([], { env, cols: 80 });
    await terminal.waitFor('日本');
    terminal.type(`${PREFIX}[${rowsUp}ky`);
    await terminal.waitFor(said);
    expect(terminal.output).toContain('\x1b]52;c;');
    await terminal.close();
  }

  await copy(1, {}, 'copied 6 characters to the clipboard');
  expect(clipboard()).toBe('één 日本');
  // Over SSH this machine's desktop is not the person's.
  await copy(2, { SSH_CONNECTION: '::1 1 ::1 22' }, 'asked the terminal to copy too');
  await copy(3, { DISPLAY: 'not a display' }, 'asked the terminal to copy too');
  expect(clipboard()).toBe('één 日本');
});

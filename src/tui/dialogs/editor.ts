import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AgentsError } from '../../protocol/errors';
import type { Needs } from '../context';
import type { TextField } from './text-field';

/** As in Claude Code and Codex. */
export const EDITOR_KEY = 'C-g';

/** Leaves the terminal to the person's editor. If that fails, the field keeps its text. */
export function editInEditor({ tty, signal }: Needs<'tty'>, field: TextField): Promise<void> {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  return tty.lend(signal, async () => {
    const folder = await mkdtemp(join(tmpdir(), 'agents-prompt-'));
    try {
      const file = join(folder, 'prompt.md');
      await writeFile(file, field.value);
      // By custom the variable is shell text, such as `code --wait`.
      const child = spawn('/bin/sh', ['-c', `${editor} "$1"`, 'sh', file], { stdio: 'inherit' });
      const [code, killer] = (await once(child, 'exit')) as [number | null, string | null];
      if (code !== 0) {
        const cause = code === 127 ? 'was not found' : `ended with ${code ?? killer}`;
        throw new AgentsError('failed', `${editor} ${cause}, so the text is as it was`);
      }
      const text = new TextDecoder().decode(await readFile(file));
      field.value = '';
      field.insert(text.trimEnd());
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  });
}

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

/** By custom the variable is shell text, such as `code --wait`. Editors differ in how a line is named. */
const EDITOR_SCRIPT = `editor=\${VISUAL:-\${EDITOR:-vi}}
case $2:\${editor%% -*} in
  :*) set -- "$1" ;;
  *code|*code-insiders|*codium|*cursor|*windsurf) set -- --goto "$1:$2" ;;
  *subl|*zed|*hx|*helix) set -- "$1:$2" ;;
  *) set -- "+$2" "$1" ;;
esac
eval "$editor \\"\\$@\\""`;

/** Opens a file in the editor of whichever machine runs it. */
export function editorCommand(file: string, line?: number): string[] {
  return ['/bin/sh', '-c', EDITOR_SCRIPT, 'sh', file, String(line ?? '')];
}

/** For a terminal that has been lent. `consequence` ends the message of a failure. */
export async function runEditor(
  [program = '', ...args]: string[],
  consequence = '',
): Promise<void> {
  const child = spawn(program, args, { stdio: 'inherit' });
  const [code, killer] = (await once(child, 'exit')) as [number | null, string | null];
  if (code === 0) return;
  const editor = process.env.VISUAL || process.env.EDITOR || 'the editor';
  const cause = code === 127 ? 'was not found' : `ended with ${code ?? killer}`;
  throw new AgentsError('failed', `${editor} ${cause}${consequence}`);
}

/** Leaves the terminal to the person's editor. If that fails, the field keeps its text. */
export function editInEditor({ tty, signal }: Needs<'tty'>, field: TextField): Promise<void> {
  return tty.lend(signal, async () => {
    const folder = await mkdtemp(join(tmpdir(), 'agents-prompt-'));
    try {
      const file = join(folder, 'prompt.md');
      await writeFile(file, field.value);
      await runEditor(editorCommand(file), ', so the text is as it was');
      const text = new TextDecoder().decode(await readFile(file));
      field.value = '';
      field.insert(text.trimEnd());
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  });
}

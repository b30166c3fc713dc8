// Folders are removed and programs upgraded while an agent is not running.
import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { recognise } from '../../kinds';
import type { UserKinds } from '../../kinds/kind';
import type { AgentRecord } from '../agent-record';
import { comebackOf } from './binding';

/**
 * The record, less what no longer exists, and a line on each such thing. Nothing is moved to a folder
 * that nobody chose for it, so one whose first folder has gone fails to start.
 */
export function fitToDisk(
  stored: AgentRecord,
  kinds: UserKinds,
): { record: AgentRecord; notes: string[] } {
  const record = { ...stored };
  const notes: string[] = [];
  const installed = (command: string[]) => {
    const found = recognise(command, kinds);
    const program = command.slice(0, command.length - (found?.args.length ?? 0));
    const missing = program.find((word) => isAbsolute(word) && !existsSync(word));
    if (!found || !missing) return command;
    notes.push(`${missing} is gone, so ${found.program} comes from PATH`);
    const variables = program.filter((word) => /^\w+=/.test(word));
    return [...(variables.length > 0 ? ['env', ...variables] : []), found.program, ...found.args];
  };

  const { as } = comebackOf(stored, kinds);
  if (stored.lastFolder && !existsSync(stored.lastFolder)) {
    notes.push(`${stored.lastFolder} is gone, so it is back in ${stored.cwd}`);
    Object.assign(record, { lastFolder: undefined, inner: null });
  }
  if (as !== 'program') record.command = installed(stored.command);
  if (record.inner) record.inner = { ...record.inner, command: installed(record.inner.command) };
  return { record, notes };
}

import { resolve } from 'node:path';
import { LOCAL_HOST } from '../protocol/address';
import type { Response } from '../protocol/routes';
import type { Fleet } from './fleet';

export type Setup = NonNullable<Response<'getSetup'>> & { approve(): Promise<unknown> };

/** The set-up command that a worktree of this folder would run, if its project has one. */
export async function findSetup(
  fleet: Fleet,
  host: string,
  folder?: string,
): Promise<Setup | undefined> {
  const broker = await fleet.broker(host);
  // A Relay host has no worktrees, as the spawn will say.
  if (host !== LOCAL_HOST && broker === fleet.local) return undefined;
  const cwd = host === LOCAL_HOST ? resolve(folder ?? '.') : folder;
  const setup = await broker.call('getSetup', { cwd });
  if (!setup) return undefined;
  return { ...setup, approve: () => broker.call('approveSetup', { cwd, command: setup.command }) };
}

// What is suggested for a new agent.
import { homedir } from 'node:os';
import { basename } from 'node:path';
import type { Fleet } from '../client/fleet';
import { freeName } from '../client/names';
import { LOCAL_HOST } from '../protocol/address';
import type { AgentInfo } from '../protocol/agent';

const PROGRAMS_DEADLINE_MS = 3000;

/** Here an agent gets this process's PATH, and elsewhere that of the host's broker. */
export async function programsOn(fleet: Fleet, host: string): Promise<string[]> {
  const request = host === LOCAL_HOST ? { path: process.env.PATH, shell: process.env.SHELL } : {};
  return (await fleet.broker(host)).call('programs', request, { timeoutMs: PROGRAMS_DEADLINE_MS });
}

/** The program's own name, numbered if that is taken. */
export function nameFor(program: string, agents: AgentInfo[]): string {
  return freeName(
    basename(program),
    agents.map(({ name }) => name),
  );
}

export function shortenHome(path: string): string {
  return `${path}/`.startsWith(`${homedir()}/`) ? `~${path.slice(homedir().length)}` : path;
}

import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { readLaunch } from '../../kinds/resume';
import { platform } from '../../system/platform';
import { identify } from '../../system/process-identity';
import type { Agent } from '../agent';
import { movedTo, type AgentRecord } from '../agent-record';
import { logged } from '../log';
import { repeatableCommand } from '../reading/foreground';
import { storeEnvironmentOfProcess } from './store-environment';

/** A `cd` shows only as a new prompt. This bounds the looks, each a subprocess on macOS. */
const MIN_INTERVAL_MS = platform.looksAreCostly ? 250 : 0;

/** Keeps a shell's folder, and the agent that runs in it, in its record. Only output makes it look. */
export function followShell(agent: Agent): void {
  const { reader } = agent;
  /** The agent last seen in this instance. The record may name one that has yet to be resumed. */
  let innerPid = agent.record.process ? agent.record.inner?.process?.pid : undefined;
  let shellPid: number | undefined;
  let lastLook = -Infinity;
  let timer: NodeJS.Timeout | undefined;

  async function look(): Promise<void> {
    lastLook = performance.now();
    const { foreground } = reader;
    if (!foreground) return;
    if (foreground.kind?.isAgent === false) shellPid = foreground.pid;
    // A command may go anywhere, so in `cd api && make` it is the shell behind it that counts.
    const where = foreground.kind ? foreground.pid : shellPid;
    const folder = where && (await platform.workingFolder(where).catch(() => undefined));
    if (!folder || !agent.source || agent.killed || reader.foreground?.pid !== foreground.pid)
      return;

    const changes: Partial<AgentRecord> = existsSync(folder) ? movedTo(agent.record, folder) : {};
    const pid = foreground.kind?.isAgent ? foreground.pid : undefined;
    if (foreground.kind && pid !== innerPid) {
      changes.inner = pid
        ? {
            command: repeatableCommand(foreground),
            process: identify(pid) ?? null,
            storeEnv: storeEnvironmentOfProcess(foreground.kind, pid),
          }
        : null;
      const style = foreground.kind.resume;
      changes.ownWorktree = style && readLaunch(style, foreground.args)?.ownWorktree;
      if (innerPid) changes.conversation = null;
      if (pid) Object.assign(changes, agent.hooks?.typed?.recordOf(pid));
      innerPid = pid;
    }
    const { lastFolder } = agent.record;
    if (!isDeepStrictEqual({ lastFolder }, { lastFolder, ...changes })) await agent.update(changes);
  }

  const lookNow = () => {
    clearTimeout(timer);
    timer = undefined;
    look().catch(logged("saving a shell's folder"));
  };
  reader.on('foreground', lookNow).on('read', () => {
    if (reader.current.reading.composer !== 'empty' || reader.foreground?.kind?.isAgent) return;
    timer ??= setTimeout(lookNow, Math.max(0, lastLook + MIN_INTERVAL_MS - performance.now()));
  });
  agent.on('dispose', () => clearTimeout(timer));
}

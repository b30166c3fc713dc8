import { isDeepStrictEqual } from 'node:util';
import { identify } from '../../system/process-identity';
import type { Agent } from '../agent';
import type { AgentRecord } from '../agent-record';
import { logged } from '../log';

/** A `cd` shows only as a new prompt. This bounds the looks, each a subprocess on macOS. */
const MIN_INTERVAL_MS = 250;

/** Keeps a shell pane's folder, and the agent that runs in it, in its record. */
export function followShell(agent: Agent): void {
  const { reader } = agent;
  /** The agent last seen in this instance. The record may name one that has yet to be resumed. */
  let innerPid: number | undefined;
  let lastLook = -Infinity;
  let timer: NodeJS.Timeout | undefined;

  async function look(): Promise<void> {
    lastLook = performance.now();
    const { foreground } = reader;
    // A command in the foreground says nothing of where the shell is.
    if (!foreground?.kind) return;
    const folder = await reader.cwd();
    if (!folder || !agent.source || agent.killed || reader.foreground?.pid !== foreground.pid)
      return;

    const pid = foreground.kind.isAgent ? foreground.pid : undefined;
    const changes: Partial<AgentRecord> = { lastFolder: folder };
    if (pid !== innerPid) {
      changes.inner = pid ? { command: foreground.argv, process: identify(pid) ?? null } : null;
      if (innerPid) changes.conversation = null;
      innerPid = pid;
    }
    if (!isDeepStrictEqual(agent.record, { ...agent.record, ...changes }))
      await agent.update(changes);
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

// Which conversation a running coding agent has open, when no hook of ours can say. Its arguments
// are no evidence, since the person may have changed conversation since.
import { join } from 'node:path';
import * as z from 'zod';
import { isConversationId } from './resume';

/** What the system shows of the agent. `pids` are its process, and those under it that read its terminal. */
export interface RunningAgent {
  pids: number[];
  env: Record<string, string | undefined>;
  /** Nothing if the file is missing or is not JSON. */
  readJson(path: string): unknown;
  openFiles(pid: number): string[];
}

const ClaudeSession = z.object({ pid: z.int(), sessionId: z.string() });

const EVIDENCE: Record<string, (agent: RunningAgent, pid: number) => string[]> = {
  /** It keeps a file for each of its processes, and rewrites that on `/clear` and `/resume`. */
  claude(agent, pid) {
    const folder = agent.env.CLAUDE_CONFIG_DIR || join(agent.env.HOME ?? '', '.claude');
    const { data } = ClaudeSession.safeParse(
      agent.readJson(join(folder, 'sessions', `${pid}.json`)),
    );
    return data?.pid === pid ? [data.sessionId] : [];
  },
  /** It holds open the transcript of each conversation that it has had since it started. */
  codex: (agent, pid) =>
    agent
      .openFiles(pid)
      .flatMap((path) => /\/rollout-.*-([\da-f-]{36})\.jsonl$/.exec(path)?.[1] ?? []),
};

/** Nothing unless the evidence names exactly one. */
export function openConversation(kind: string, agent: RunningAgent): string | undefined {
  const find = Object.hasOwn(EVIDENCE, kind) ? EVIDENCE[kind] : undefined;
  const [id, rival] = new Set(agent.pids.flatMap((pid) => find?.(agent, pid) ?? []));
  return id && !rival && isConversationId(id) ? id : undefined;
}

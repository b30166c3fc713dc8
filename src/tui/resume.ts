import { resumeAgent, wasLost } from '../client/resume-agents';
import { LOCAL_HOST } from '../protocol/address';
import type { AgentInfo } from '../protocol/agent';
import type { Session } from './session';

/** `attach` lets the pane type into the process that comes of it. */
export async function resume(
  session: Session,
  agent: AgentInfo,
  how: { named: boolean; attach: boolean },
): Promise<void> {
  const { live, panes, signal } = session;
  if (signal.aborted) return;
  // The new process may be announced before the request is answered.
  if (how.attach) panes.pins.follow(agent);
  try {
    const located = { broker: live.brokerOf(agent), agent: { id: agent.id } };
    const { outcome } = await resumeAgent(located, agent.host, { named: how.named }, signal);
    if (outcome === 'left') panes.pins.settle(agent);
  } catch (error) {
    panes.pins.settle(agent);
    throw error;
  }
}

/**
 * Resumes, one after another, the agents that are gone when the TUI opens or when their host
 * returns. Panes that were showing the old process wait for the person to attach.
 */
export function resumeLostAgents(session: Session): void {
  const { board, settings, live } = session;
  /** The agents that could be reached at the last change, and those that ever could. */
  let reachable = new Set<string>();
  let met = new Set<string>();
  let opening = true;
  let queue = Promise.resolve();

  session.on('change', () => {
    const here = board.agents.filter((agent) => agent.status !== 'unreachable' || agent.survivor);
    for (const agent of here) {
      const returned = !reachable.has(agent.id) && (opening || agent.host !== LOCAL_HOST);
      if (!returned || !wasLost(agent) || !settings.config.auto_resume) continue;
      // An open TUI does not undo a `broker stop`.
      if (met.has(agent.id) && live.host(agent.host)?.stopped) continue;
      const how = { named: false, attach: !met.has(agent.id) };
      // The broker writes a failure into that pane's border, and the rest go on.
      queue = queue.then(() => resume(session, agent, how)).catch(() => {});
    }
    reachable = new Set(here.map(({ id }) => id));
    met = new Set(
      board.agents.map(({ id }) => id).filter((id) => met.has(id) || reachable.has(id)),
    );
    opening = false;
  });
}

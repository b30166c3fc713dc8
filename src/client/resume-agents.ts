import type { AgentInfo } from '../protocol/agent';
import { messageOf } from '../protocol/errors';
import type { Request, Response } from '../protocol/routes';
import type { BrokerClient } from './broker-client';
import type { Located } from './fleet';
import { callerEnvFor } from './spawn-agent';

/** A resume waits its turn behind those of other clients. */
const RESUME_TIMEOUT_MS = 120_000;

/** Whether it was running when its broker was lost. A survivor may be about to end. */
export function wasLost({ status, survivor }: AgentInfo): boolean {
  return status === 'gone' || survivor === true;
}

export async function resumeAgent(
  { broker, agent }: Located,
  host: string,
  options: Pick<Request<'resume'>, 'named' | 'latest'>,
  signal?: AbortSignal,
): Promise<Response<'resume'>> {
  const request = { agent, ...options, callerEnv: callerEnvFor(host) };
  const reply = await broker.call('resume', request, { signal, timeoutMs: RESUME_TIMEOUT_MS });
  return { ...reply, agent: { ...reply.agent, host } };
}

/** Resumes what a stop has just ended: those of `ended`, or else all. Gives a line about each. */
export async function resumeEnded(
  broker: BrokerClient,
  host: string,
  ended?: AgentInfo[],
): Promise<string[]> {
  const lines = [];
  for (const { id, name } of (await broker.call('list', {})).filter(wasLost)) {
    if (ended && !ended.some((agent) => agent.id === id)) continue;
    const said = await resumeAgent({ broker, agent: { id } }, host, { named: false }).then(
      ({ outcome, agent }) => agent.notice ?? outcome,
      (error: unknown) => `not resumed: ${messageOf(error)}`,
    );
    lines.push(`${name}: ${said}`);
  }
  return lines;
}

import type { AgentInfo } from '../protocol/agent';
import type { Request, Response } from '../protocol/routes';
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

import { formatAddress } from '../protocol/address';
import type { AgentInfo } from '../protocol/agent';

/** What a model needs to know of an agent. Its command line may hold keys, and is left out. */
export function summarise(info: AgentInfo) {
  const { name, host, kind, cwd, status, composer, held, branch, instance } = info;
  const { project, task, failure, question, paused } = info;
  return {
    ...{ agent: formatAddress(info), name, host, kind, cwd, status, composer, held },
    ...{ project, task },
    ...(failure && { failure }),
    ...(question && { question: question.text }),
    ...(paused > 0 && { paused }),
    ...(branch && { branch }),
    ...(instance === process.env.AGENTS_INSTANCE && { self: true }),
  };
}

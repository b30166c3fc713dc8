import type { AgentInfo, Status } from './agent';

/** Whether a process is there to type into. */
export function isRunning(status: Status): boolean {
  return status !== 'exited' && status !== 'gone' && status !== 'unreachable';
}

/** The word that a person sees. Scripts and older peers rely on `status`, which has neither of these two. */
export type ShownStatus = Status | 'failed' | 'running';

export function shownStatus({ status, failure, kind, turns }: AgentInfo): ShownStatus {
  if (failure && ['done', 'idle', 'exited'].includes(status)) return 'failed';
  // A program that takes no prompts, such as a dev server, is not waiting for one.
  return status === 'idle' && kind === 'unknown' && turns === 0 ? 'running' : status;
}

/** The one most useful thing to say of an agent. It may have line feeds, and other people's controls. */
export function headline(agent: AgentInfo): string {
  const { question, failure, hold, notice, summary, task, status } = agent;
  if (status === 'unreachable' || status === 'gone') return notice ?? task ?? '';
  const stuck = hold?.escalated ? `message held: ${hold.reason}` : null;
  const work = status === 'working' ? task : (summary ?? task);
  // A dialog that was read off the screen starts with stock phrases, and marks its command with a `$`.
  const asked = question && (/^\$ [^]+/m.exec(question.text)?.[0] ?? question.text);
  const program = agent.kind === 'unknown' ? agent.command.join(' ') : '';
  return asked ?? failure ?? stuck ?? (agent.alert?.text || work) ?? notice ?? program;
}

/** Those that every system numbers alike. */
const SIGNALS: Record<number, string> = {
  1: 'SIGHUP',
  2: 'SIGINT',
  6: 'SIGABRT',
  9: 'SIGKILL',
  11: 'SIGSEGV',
  15: 'SIGTERM',
};

/** An exit code in words. A signal counts as 128 plus its number. */
export function describeExit(code: number): string {
  const signal = SIGNALS[code - 128];
  return signal ? `it was killed by ${signal} (exit code ${code})` : `it exited with code ${code}`;
}

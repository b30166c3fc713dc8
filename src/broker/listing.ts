import { noticeOf } from '../agent/notices';
import type { AgentState } from '../agent/state';
import { summaryOf } from '../agent/summary';
import type { AgentInfo, Status, WorkInfo } from '../protocol/agent';
import { now } from '../system/clock';
import type { AgentRecord } from './agent-record';
import type { Source } from './source';

/** All that goes into an agent's row. */
export interface Listed {
  readonly record: AgentRecord;
  readonly state: AgentState;
  readonly status: Status;
  readonly source?: Source;
  readonly survivors: { pid: number | undefined };
  readonly hooks?: { missing: string | null };
  readonly alerts: { current: AgentInfo['alert'] };
  readonly messages: readonly unknown[];
  readonly work: WorkInfo;
  emit(event: 'change'): unknown;
}

/** One agent's row in the list of agents. Clients hear only of real differences. */
export class Listing {
  /** The status that was last listed, and since when it has been that. */
  latest: { status?: Status; since: number } = { since: Date.now() };
  private told?: string;
  private isDue = false;

  constructor(private readonly agent: Listed) {}

  info(): AgentInfo {
    const { record, state, status, source, survivors, hooks, alerts, messages, work } = this.agent;
    const { id, name, host, instance, command, createdAt, team, worktree } = record;
    if (status !== this.latest.status) this.latest = { status, since: Date.now() };
    const survivor = survivors.pid;
    const noHooks = hooks?.missing ?? null;
    const notices = survivor
      ? [`outlived its broker as pid ${survivor}: kill it, then resume`]
      : [source?.condition.notice, noticeOf(state) ?? noHooks];
    return {
      name,
      host,
      cwd: record.lastFolder ?? record.cwd,
      pid: source?.pid ?? survivor ?? null,
      instance,
      status,
      ...summaryOf(state, now()),
      held: messages.length,
      exitCode: record.exit?.code ?? null,
      id,
      command,
      createdAt,
      team,
      since: this.latest.since,
      branch: worktree?.branch ?? null,
      port: worktree?.port ?? null,
      survivor: survivor !== undefined,
      noHooks,
      notice: notices.filter(Boolean).join('; ') || null,
      alert: alerts.current,
      ...work,
    };
  }

  /** Call it whenever the row may be different. */
  changed(): void {
    if (this.isDue) return;
    this.isDue = true;
    queueMicrotask(() => {
      this.isDue = false;
      const json = JSON.stringify(this.info());
      if (json === this.told) return;
      this.told = json;
      this.agent.emit('change');
    });
  }
}

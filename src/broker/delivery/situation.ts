import { takesBrackets } from '../../kinds/submit/paste';
import type { Agent } from '../agent';
import { logged } from '../log';
import type { Seen } from '../reading/agent-reader';
import type { Occupants } from './addressing';
import { DueTurn } from './due-turn';
import type { Situation } from './gate';
import { knownDraft } from './known-draft';
import { TypingWatch } from './typing-watch';

/** Most commands are over by then, so a sender who is next in line stays to see. */
const AFTERMATH_MS = 500;
const BRACKETED_PASTE = 2004;

/** Gathers what the gate must know of one agent. */
export class SituationWatch {
  readonly typing: TypingWatch;
  readonly dueTurn: DueTurn;
  private lastAgent?: string;
  private isLaunching: boolean;
  private startedAt = -Infinity;
  private wasStarting = true;
  private deliveredAt = -Infinity;

  constructor(private readonly agent: Agent) {
    this.dueTurn = new DueTurn(agent);
    this.typing = new TypingWatch(agent, this.dueTurn);
    const { kind } = agent.reader.current;
    this.lastAgent = agent.record.lastAgentKind ?? (kind.isAgent ? kind.name : undefined);
    this.isLaunching = agent.source !== undefined;
    agent.reader.on('change', () => this.onReading());
    agent.screen.on('mode', (mode, set) => {
      if (mode === BRACKETED_PASTE && set && !this.dueTurn.isWarm)
        this.startedAt = performance.now();
    });
  }

  get occupants(): Occupants {
    const { lastAgent, isLaunching } = this;
    return { kind: this.agent.reader.current.kind, lastAgent, isLaunching };
  }

  /** A message has just been submitted. */
  delivered(): void {
    this.deliveredAt = performance.now();
  }

  at(seen: Seen, now: number): Situation {
    const { screen } = this.agent;
    const isSettling = seen.reading.composer === 'empty' && now < this.settledAt;
    return {
      ...this.occupants,
      kind: seen.kind,
      reading: isSettling ? { ...seen.reading, activity: 'starting' } : seen.reading,
      obstacle: this.obstacle(),
      settling: this.agent.source?.condition.settling,
      keys: this.typing.pending(now),
      turn: this.turn(now),
      justDelivered: now < this.deliveredAt + AFTERMATH_MS,
      takesLines: seen.kind.isAgent || takesBrackets(seen.kind, screen.modes.bracketedPaste),
      restorable: () => knownDraft(screen, seen, this.typing.draft) !== undefined,
    };
  }

  /** When time alone will next change the situation. */
  changesAt(now: number): number {
    const times = [
      this.typing.until,
      this.dueTurn.until,
      this.settledAt,
      this.deliveredAt + AFTERMATH_MS,
    ];
    return Math.min(...times.filter((time) => time > now));
  }

  private get settledAt(): number {
    return this.startedAt + (this.agent.reader.current.kind.submit.settleMs ?? 0);
  }

  private obstacle(): string | undefined {
    const { agent } = this;
    if (!agent.source) return `it ${agent.record.exit ? 'has exited' : 'is gone'}, until resumed`;
    if (agent.killed) return 'it is being ended';
    return agent.doubt() ?? (agent.backpressure ? 'it is not reading its input' : undefined);
  }

  private turn(now: number): Situation['turn'] {
    const { expectsStop, latest } = this.agent.turns;
    if (now < this.dueTurn.until) return 'due';
    if (expectsStop) return 'ending';
    return latest?.phase === 'running' || latest?.phase === 'blocked' ? latest.phase : 'none';
  }

  private onReading(): void {
    const { kind, reading } = this.agent.reader.current;
    if (reading.composer === 'empty' || reading.composer === 'draft') this.isLaunching = false;
    if (this.wasStarting) this.startedAt = performance.now();
    this.wasStarting = !kind.isAgent || (reading.composer === 'none' && !this.dueTurn.isWarm);
    if (!kind.isAgent || kind.name === this.lastAgent) return;
    this.lastAgent = kind.name;
    this.agent.update({ lastAgentKind: kind.name }).catch(logged("saving an agent's kind"));
  }
}

import { EventEmitter } from 'node:events';
import type { Report } from '../../kinds/hooks';
import { reportedActivity } from '../../kinds/read/reading';
import type { Activity, Status } from '../../protocol/agent';
import type { Agent } from '../agent';
import { isPassive } from '../keystrokes';
import { logged } from '../log';
import { CommandWatch } from './command-watch';
import { EnterWatch } from './enter-watch';
import { advance, ledgerWith, type LedgerEvent } from './ledger';
import {
  ANSWERED_MS,
  DIALOG_DUE_MS,
  DIALOG_GUARD_MS,
  endsTurn,
  patienceMs,
  START_UP_MS,
  statusOf,
  type Situation,
} from './progress';
import { isOpen, type Ledger, type Turn } from './turn';

/** Keeps one instance's ledger in step with its screen, its keys and its reports. */
export class Turns extends EventEmitter<{ change: [] }> {
  /** The kind whose hooks this launch has. */
  hooked?: string;
  /** Until then, by `performance.now`, a dialog on the screen may be one that was just answered. */
  answeredUntil = -Infinity;
  private ledger: Ledger;
  private readonly enters = new EnterWatch();
  private readonly command = new CommandWatch();
  private activity: Activity = 'starting';
  private sawWork = false;
  /** The most that has been reported. Hooks can be attached and yet never run. */
  private heard: 'nothing' | 'session' | 'turn' = 'nothing';
  /** Turns that have ended, and how many of those somebody has looked at. */
  private ended = 0;
  private seen = 0;
  /** Takes back a person's submit, until the screen shows that the draft has gone. */
  private doubted?: () => void;
  private stirredAt = performance.now();
  private dialogDueBy = -Infinity;
  /** Until then, work that only the screen shows is an agent's start-up. Undefined with no agent. */
  private startsUntil?: number;
  private timer?: NodeJS.Timeout;

  constructor(private readonly agent: Agent) {
    super();
    // Every waiter listens.
    this.setMaxListeners(0);
    this.ledger = ledgerWith(agent.record.answer);
    agent.reader.on('change', () => this.onReading());
    agent.on('keys', (bytes) => this.onKeys(bytes));
    agent.on('output', () => {
      if (!agent.reader.current.kind.isAgent) this.stirredAt = performance.now();
    });
    agent.on('exit', () => this.update());
    agent.on('dispose', () => clearTimeout(this.timer));
  }

  get latest(): Turn | undefined {
    return this.ledger.turns.at(-1);
  }

  get status(): Status {
    return statusOf(this.situation());
  }

  get hasHooks(): boolean {
    return this.hooked === this.agent.reader.current.kind.name;
  }

  /** The screen is idle, and the hook has a moment left to say how the turn ended. */
  get expectsStop(): boolean {
    const { turn, activity } = this.situation();
    const hooksRun = this.hasHooks && this.heard !== 'nothing';
    return hooksRun && activity === 'idle' && turn !== undefined && isOpen(turn);
  }

  /** How long until the screen counts as settled, if nothing else happens. */
  get settlesInMs(): number {
    return this.stirredAt + (patienceMs(this.situation()) ?? Infinity) - performance.now();
  }

  turnOf(message: string): Turn | undefined {
    return this.ledger.turns.findLast((turn) => turn.message === message);
  }

  /** Call it just before the Enter is written, and what it returns if that write fails. */
  submit(prompt: string | undefined, message?: string): () => void {
    const { seen, ended } = this;
    this.seen = ended;
    this.doubted = undefined;
    this.sawWork = false;
    if (this.agent.reader.current.kind.isAgent) this.startsUntil = -Infinity;
    this.command.reset();
    this.apply({ type: 'submit', prompt, message }).catch(logged('withdrawing an answer'));
    const number = this.latest?.number ?? 0;
    return () => {
      if (this.ended === ended) this.seen = seen;
      this.apply({ type: 'retract', number }).catch(logged('restoring an answer'));
    };
  }

  /** Resolves once the answer and the conversation are stored. */
  report(report: Report): Promise<void> {
    if (this.heard !== 'turn') this.heard = report.event === 'session' ? 'session' : 'turn';
    this.command.onReport(this.agent.reader.current.reading, performance.now());
    return this.apply({ type: 'report', report });
  }

  markSeen(): void {
    this.seen = this.ended;
    this.agent.changed();
  }

  private get isInTurn(): boolean {
    return this.latest !== undefined && isOpen(this.latest);
  }

  private situation(): Situation {
    const { kind, reading } = this.agent.reader.current;
    return {
      turn: this.latest,
      activity: reading.activity,
      dialogIsDue: performance.now() < this.dialogDueBy,
      background: reading.background,
      isAgent: kind.isAgent,
      reports: this.hasHooks || this.heard === 'turn',
      statesActivity: reportedActivity(this.agent.screen) !== undefined,
      sawWork: this.sawWork,
      reporterLeft: this.command.hasLeft,
      unseen: this.seen < this.ended,
    };
  }

  private apply(event: LedgerEvent): Promise<void> {
    const before = this.ledger;
    const earlier = this.latest;
    this.ledger = advance(before, event);
    const { latest } = this;
    if (event.type === 'report' && latest?.phase === 'stopped') {
      if (earlier?.number !== latest.number || earlier.phase !== 'stopped') this.ended++;
    }
    if (event.type !== 'settle') this.stirredAt = performance.now();
    this.noteWork();
    this.update();

    const answer = latest?.answer ?? null;
    const id = this.ledger.conversation;
    const moved = id !== undefined && id !== before.conversation;
    if (!moved && answer === this.agent.record.answer) return Promise.resolve();
    const kind = this.agent.reader.current.kind.name;
    return this.agent.update({ answer, ...(moved && { conversation: { id, kind } }) });
  }

  private onReading(): void {
    const { kind, reading } = this.agent.reader.current;
    this.startsUntil = kind.isAgent
      ? (this.startsUntil ?? performance.now() + START_UP_MS)
      : undefined;
    this.enters.onReading(reading);
    this.command.onReading(reading, performance.now());
    if (reading.activity !== this.activity) {
      // What a program does while it starts, such as asking for trust, is no turn.
      this.sawWork ||= reading.activity === 'working' && this.activity === 'idle';
      this.activity = reading.activity;
      this.stirredAt = performance.now();
      // The next dialog is a new one, though this one may take another frame to go.
      this.answeredUntil = Math.min(this.answeredUntil, this.stirredAt + ANSWERED_MS.other);
      const isBlocked = kind.isAgent && reading.activity === 'blocked';
      this.dialogDueBy = isBlocked ? this.stirredAt + DIALOG_DUE_MS : -Infinity;
    }
    if (reading.composer === 'dialog') {
      const readyAt = this.isInTurn ? performance.now() + DIALOG_GUARD_MS : -Infinity;
      this.dialogDueBy = Math.min(this.dialogDueBy, readyAt);
    }
    this.noteWork();
    const { doubted } = this;
    if (reading.composer !== 'draft') this.doubted = undefined;
    // That Enter opened a picker.
    if (reading.composer === 'dialog' && !this.sawWork) doubted?.();
    this.update();
  }

  /** The work may show before the turn is heard of, or after. */
  private noteWork(): void {
    this.sawWork ||= this.isInTurn && isBusy(this.activity);
  }

  private onKeys(bytes: Buffer): void {
    if (isPassive(bytes)) return;
    this.command.onKeys(bytes);
    const { kind, reading } = this.agent.reader.current;
    const isAsking = kind.isAgent && reading.composer === 'dialog';
    this.answeredUntil = performance.now() + ANSWERED_MS[isAsking ? 'agent' : 'other'];
    const submits = this.enters.submits(bytes, reading, kind.isAgent);
    // Otherwise the Enter answers a question that the program reported.
    if (!submits || this.latest?.phase === 'blocked') return;
    const retract = this.submit(reading.draft ?? undefined);
    if (kind.isAgent && reading.composer === 'draft') this.doubted = retract;
  }

  /** No timer runs while there is nothing to settle. */
  private update(): void {
    clearTimeout(this.timer);
    const pending = this.sawWork || this.ledger.turns.some(isOpen);
    const dialogDueInMs = this.dialogDueBy - performance.now();
    const settlesInMs = this.agent.source && pending ? this.settlesInMs : Infinity;
    const delay = dialogDueInMs > 0 ? dialogDueInMs : settlesInMs;
    if (delay < Infinity) this.timer = setTimeout(() => this.onDeadline(), Math.max(delay, 0));
    this.agent.changed();
    this.emit('change');
  }

  private onDeadline(): void {
    if (this.settlesInMs > 0) return this.update();
    // The draft is still there, so that Enter added a line or picked from a menu.
    this.doubted?.();
    this.doubted = undefined;
    const now = this.situation();
    const wasStartUp = this.heard !== 'turn' && performance.now() < (this.startsUntil ?? 0);
    if (endsTurn(now) && !wasStartUp) this.ended++;
    const stated = this.hasHooks && now.sawWork && now.statesActivity;
    this.sawWork = false;
    this.apply({ type: 'settle', stated }).catch(logged('closing a turn'));
  }
}

function isBusy(activity: Activity): boolean {
  return activity === 'working' || activity === 'blocked';
}

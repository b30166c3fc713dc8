import { EventEmitter } from 'node:events';
import type { Config } from '../../config/config';
import type { AgentInfo } from '../../protocol/agent';
import { codeOf, messageOf } from '../../protocol/errors';
import type { Agent } from '../agent';
import { log } from '../log';
import type { Seen } from '../reading/agent-reader';
import { addressee, misaddressed, type Addressee } from './addressing';
import { ATTEMPTS, type Errand } from './attempt';
import { decide, type Asked, type Hold, type Verdict } from './gate';
import { Keyboard } from './keyboard';
import { Lookout } from './lookout';
import type { Mailbox } from './mailbox';
import type { Message } from './message';
import { SituationWatch } from './situation';

/** Turns of several minutes are the rule, so a hold for one is escalated this many times later. */
const WORKING_PATIENCE = 10;
/** Nothing tells us when a full disk has room again. */
const RETRY_MS = 2000;

/** Takes the messages of one agent instance through the gate, one at a time. */
export class Courier extends EventEmitter<{ change: [] }> {
  readonly keyboard: Keyboard;
  /** Why the next message waits. */
  private holding?: Hold & { escalated: boolean };
  private readonly lookout: Lookout;
  private readonly situation: SituationWatch;
  private attempting = false;
  private disposed = false;
  /** Why the latest attempt failed before it had written anything. */
  private snag?: { message: Message; reason: string; until: number };
  /** One message stops one turn. */
  private readonly interrupted = new WeakSet<Asked>();
  private next?: { message: Message; since: number };
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly agent: Agent,
    private readonly mailbox: Mailbox,
    private readonly config: () => Config,
  ) {
    super();
    // Every sender that waits listens.
    this.setMaxListeners(0);
    this.lookout = new Lookout(agent);
    this.situation = new SituationWatch(agent);
    this.keyboard = new Keyboard(agent, this.lookout, this.situation);
    const check = () => this.check();
    agent.reader.on('read', check).on('foreground', () => (this.snag = undefined));
    agent.turns.on('change', check);
    agent.on('backpressure', check).on('doubt', check).on('exit', check);
    agent.on('keys', () => this.holding && queueMicrotask(check));
    agent.on('dispose', () => {
      this.disposed = true;
      clearTimeout(this.timer);
    });
    queueMicrotask(check);
  }

  get queue(): readonly Message[] {
    return this.mailbox.queueOf(this.agent.id);
  }

  get hold(): AgentInfo['hold'] {
    return this.holding ? { reason: this.holding.reason, escalated: this.holding.escalated } : null;
  }

  /** A message is being delivered, or will be in a moment. */
  get busy(): boolean {
    return this.queue.length > 0 && (this.holding?.passing ?? true);
  }

  /** Whom a message sent now is for. */
  addressee(raw?: boolean): Addressee {
    return addressee(this.situation.occupants, raw);
  }

  /** Why a held message waits, and whether that should pass by itself. */
  holdOf(message: Message): Omit<Hold, 'action'> {
    const wrong = this.agent.source && misaddressed(this.situation.occupants, message);
    if (wrong) return { reason: wrong, passing: false };
    const { reason = 'it is about to go', passing = true } = this.holding ?? {};
    if (message === this.next?.message) return { reason, passing };
    return { reason: `an earlier message is first${this.holding ? `: ${reason}` : ''}`, passing };
  }

  /** The gate's word on the next message, or else on one that was sent now. */
  explain(seen: Seen): Verdict {
    const message = this.nextMessage();
    const asked = message ?? { ...this.addressee(), text: '' };
    if (this.attempting && this.holding) return this.holding;
    return this.verdictOn(asked, seen, performance.now());
  }

  queueChanged(): void {
    this.agent.changed();
    this.check();
  }

  /** Call it whenever the gate's word may be different. */
  private check(): void {
    if (this.disposed) return;
    clearTimeout(this.timer);
    const now = performance.now();
    const message = this.nextMessage();
    if (message !== this.next?.message) this.next = message && { message, since: now };
    if (!this.next || this.next.message.state !== 'held') return this.publish(undefined);

    const { current } = this.agent.reader;
    const verdict = this.verdictOn(this.next.message, current, now);
    if (verdict.action !== 'hold') {
      this.publish(undefined);
      if (!this.attempting) void this.attempt(this.next.message, ATTEMPTS[verdict.action]);
      return;
    }
    const isWorking = current.reading.activity === 'working';
    const escalateAt =
      this.next.since + this.config().escalate_after * 1000 * (isWorking ? WORKING_PATIENCE : 1);
    // Our own interrupt is part of what the screen shows.
    const passing = verdict.passing || (this.attempting && this.interrupted.has(this.next.message));
    this.publish({ ...verdict, passing, escalated: now >= escalateAt });
    const times = [this.situation.changesAt(now), escalateAt, this.snag?.until ?? Infinity];
    const wakeAt = Math.min(...times.filter((time) => time > now));
    if (wakeAt < Infinity) this.timer = setTimeout(() => this.check(), wakeAt - now);
  }

  /** A message for a program that has left is not in the way of one for the program that is there. */
  private nextMessage(): Message | undefined {
    const { queue } = this;
    const { occupants } = this.situation;
    const isDue = (it: Message) => it.state === 'delivering' || !misaddressed(occupants, it);
    return queue.find(isDue) ?? queue[0];
  }

  private verdictOn(message: Asked, seen: Seen, now: number): Verdict {
    const { snag } = this;
    const situation = this.situation.at(seen, now);
    if (snag?.message === message && now < snag.until) situation.obstacle ??= snag.reason;
    const spent = this.interrupted.has(message) ? 'done' : 'no';
    return decide(situation, message, this.interrupter() ? 'due' : spent);
  }

  /** It stops the running turn at once, although it waits for its place in the queue. */
  private interrupter(): Message | undefined {
    const { occupants } = this.situation;
    const isDue = (it: Message) => !this.interrupted.has(it) && !misaddressed(occupants, it);
    return this.queue.find((it) => it.interrupt && isDue(it));
  }

  private async attempt(message: Message, run: (errand: Errand) => Promise<void>): Promise<void> {
    const { agent, lookout, keyboard, mailbox, situation } = this;
    const { typing, dueTurn } = situation;
    this.attempting = true;
    try {
      await run({
        ...{ agent, lookout, keyboard, mailbox, situation, message, typing, dueTurn },
        verdictAt: (sight) =>
          sight.exit || this.nextMessage() !== message
            ? undefined
            : this.verdictOn(message, sight, sight.now),
        onInterrupt: () => this.interrupted.add(this.interrupter() ?? message).add(message),
      });
    } catch (error) {
      const reason = messageOf(error);
      const isFinal = codeOf(error) === 'too_large';
      if (!isFinal) log('a delivery failed', error);
      if (message.state === 'delivering') mailbox.finish(message, { state: 'unconfirmed', reason });
      this.snag = { message, reason, until: isFinal ? Infinity : performance.now() + RETRY_MS };
    }
    this.attempting = false;
    this.check();
  }

  private publish(holding: Courier['holding']): void {
    const before = this.holding;
    this.holding = holding;
    if (JSON.stringify(before) === JSON.stringify(holding)) return;
    this.agent.changed();
    this.emit('change');
  }
}

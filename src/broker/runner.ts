import type { AgentEvent, Effect } from '../agent/events';
import { NEVER, type AgentState, type Queued } from '../agent/state';
import { openTurn } from '../agent/status';
import { step } from '../agent/step';
import { differsInDetailOnly } from '../agent/summary';
import type { Happening } from '../protocol/events';
import { AgentsError, codeOf, messageOf } from '../protocol/errors';
import { now } from '../system/clock';
import { log, logged } from './log';
import type { Mailbox } from './messages/mailbox';
import type { Message } from './messages/message';

/** A timer cannot wait longer than this, and would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** What the effects of a step are done to. */
export interface Surroundings {
  agentId: string;
  mailbox: Mailbox;
  escalateAfterMs(): number;
  write(bytes: Buffer, isPersons: boolean): Promise<void>;
  encode(key: string): string;
  /** Takes a fresh look. The caller acts on it at once. */
  look(): Promise<AgentEvent & { type: 'look' }>;
  /** Before a message is reserved. Rejects if it cannot go, and gives what is to be said with it. */
  prepare(message: Message): Promise<string | undefined>;
  noteWasSaid(note: string): void;
  submitting(): void;
  announce(happening: Happening): void;
  /** The state is another. Nothing has been done about it yet. */
  stepped(event: AgentEvent, isDetail: boolean): void;
  /** All events so far have been stepped, and their effects begun. Not said after mere details. */
  settled(): void;
}

/** Runs one agent's state: steps it with each event, carries out the effects, and owns its one timer. */
export class Runner {
  /** An effect can cause an event, which waits until the step's other effects are done. */
  private readonly events: AgentEvent[] = [];
  private isStepping = false;
  private queueIsStale = false;
  private isLooking = false;
  private isStopped = false;
  private timer?: NodeJS.Timeout;
  private wakeAt = NEVER;

  constructor(
    public state: AgentState,
    private readonly around: Surroundings,
  ) {
    // Only a state that an earlier broker has left can begin in the middle of something.
    if (state.delivery ?? state.borrowed ?? openTurn(state)) this.events.push({ type: 'restored' });
  }

  dispatch(event: AgentEvent): void {
    this.events.push(event);
    this.run();
  }

  /** The mailbox may have other messages for this agent. */
  queueChanged(): void {
    this.queueIsStale = true;
    this.run();
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
  }

  private run(): void {
    if (this.isStopped) this.events.length = 0;
    if (this.isStepping || this.isStopped) return;
    this.isStepping = true;
    let isNews = false;
    try {
      for (let event; (event = this.nextEvent());) {
        const { state, effects, wakeAt } = step(this.state, event, now());
        const isRoutine = effects.length === 0 && (event.type === 'keys' || event.type === 'look');
        const isDetail = isRoutine && differsInDetailOnly(this.state, state);
        isNews ||= !isDetail;
        this.state = state;
        this.wake(wakeAt);
        this.around.stepped(event, isDetail);
        for (const effect of effects) this.carryOut(effect);
      }
    } finally {
      this.isStepping = false;
    }
    if (isNews) this.around.settled();
  }

  /** The queue is read only now, so that it is never older than what a step has done to it. */
  private nextEvent(): AgentEvent | undefined {
    // Any later, `restored` would drop a delivery that this broker has begun.
    if (!this.queueIsStale || this.events[0]?.type === 'restored') return this.events.shift();
    this.queueIsStale = false;
    const { mailbox, agentId } = this.around;
    const own = this.state.delivery?.message.id;
    const messages = mailbox
      .queueOf(agentId)
      .filter(({ id, state }) => state === 'held' || id === own);
    return {
      type: 'queue',
      queue: messages.map(queued),
      escalateAfterMs: this.around.escalateAfterMs(),
    };
  }

  private wake(at: number): void {
    if (at === this.wakeAt) return;
    clearTimeout(this.timer);
    this.wakeAt = at;
    if (at === NEVER) return;
    this.timer = setTimeout(
      () => {
        this.wakeAt = NEVER;
        this.dispatch({ type: 'deadline' });
      },
      Math.min(Math.ceil(at - now()), MAX_TIMER_MS),
    );
  }

  private carryOut(effect: Effect): void {
    const { around } = this;
    switch (effect.type) {
      case 'write': {
        const { what, data } = effect;
        const bytes = Buffer.from(data, what === 'keys' ? 'latin1' : 'utf8');
        const failed = (error: unknown) =>
          this.dispatch({ type: 'write-failed', what, reason: messageOf(error) });
        return void around.write(bytes, what === 'keys').catch(failed);
      }
      case 'press':
        return this.carryOut({
          type: 'write',
          what: 'text',
          data: around.encode(effect.key).repeat(effect.times),
        });
      case 'look':
        return void this.look().catch(logged('looking at a screen'));
      case 'submitting':
        return around.submitting();
      case 'announce':
        return around.announce(effect.happening);
      case 'pause':
        for (const message of effect.ids.map((id) => around.mailbox.find(id))) {
          if (message?.state === 'held') around.mailbox.pause(message, effect.reason);
        }
        return;
      default:
        return this.store(effect);
    }
  }

  private store(effect: Extract<Effect, { id: string }>): void {
    const { mailbox } = this.around;
    const message = mailbox.find(effect.id);
    if (effect.type === 'reserve' || effect.type === 'save-prompt') {
      const refused = (error: unknown) => {
        if (!(error instanceof AgentsError)) log('a delivery failed', error);
        this.dispatch({
          type: 'refused',
          reason: messageOf(error),
          isFinal: codeOf(error) === 'too_large',
        });
      };
      return void this.save(effect, message).then((event) => this.dispatch(event), refused);
    }
    if (!message) return;
    if (effect.type === 'unreserve')
      mailbox.store(message).catch(logged('holding a message again'));
    else if (effect.type === 'begin') mailbox.begin(message, effect.setAside);
    else {
      if (effect.note) this.around.noteWasSaid(effect.note);
      mailbox.finish(message, effect.outcome);
    }
  }

  private async save(
    effect: Effect & { type: 'reserve' | 'save-prompt' },
    message?: Message,
  ): Promise<AgentEvent> {
    const { mailbox } = this.around;
    const note =
      message && effect.type === 'reserve' ? await this.around.prepare(message) : undefined;
    if (message?.state !== 'held' || this.isStopped)
      throw new AgentsError('conflict', 'it is no longer held');
    if (effect.type === 'reserve') await mailbox.reserve(message, effect.setAside);
    else await mailbox.store(Object.assign(message, { setAside: effect.prompt }));
    return { type: 'stored', text: message.text, note };
  }

  private async look(): Promise<void> {
    if (this.isLooking) return;
    this.isLooking = true;
    const event = await this.around.look().finally(() => (this.isLooking = false));
    this.dispatch(event);
  }
}

function queued(message: Message): Queued {
  const { id, from, kind, orAgent, raw, noEnter, interrupt, aroundDraft, paused } = message;
  const leavesLines = noEnter && message.text.includes('\n');
  return { id, from, kind, orAgent, raw, noEnter, interrupt, aroundDraft, paused, leavesLines };
}

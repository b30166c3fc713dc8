import { EventEmitter } from 'node:events';
import type { Outcome } from '../../agent/events';
import { AgentsError } from '../../protocol/errors';
import { MAX_HELD_MESSAGES } from '../../protocol/limits';
import type { MessageStatus } from '../../protocol/message';
import { isWaiting } from '../../protocol/message-text';
import { logged } from '../log';
import type { Collection } from '../store/collection';
import { Archive } from './archive';
import { Message } from './message';

const AGENT_REMOVED: Outcome = { state: 'cancelled', reason: 'its agent was removed' };
const CUT_SHORT: Outcome = { state: 'unconfirmed', reason: 'the broker ended in mid-delivery' };

export type Letter = Omit<Message, 'number' | 'createdAt' | 'state' | 'reason' | 'setAside'>;

/** Every message of one broker: a queue for each agent, and a file for each message. */
export class Mailbox extends EventEmitter<{ change: [agentId: string] }> {
  private readonly waiting = new Map<string, Message>();
  private readonly queues = new Map<string, Message[]>();
  private readonly archive = new Archive();
  /** Messages on their way to the disk, and so not yet in a queue. */
  private readonly arriving = new Map<string, { agentId: string; stored: Promise<void> }>();
  private lastNumber = 0;

  constructor(private readonly files: Collection<Message>) {
    super();
    // Every sender that waits listens.
    this.setMaxListeners(0);
  }

  /** For the start of the broker. `progressOf` is for an agent that knows how far a delivery got. */
  load(
    agentIds: Set<string>,
    progressOf: (message: Message) => 'held' | 'delivering' | Outcome | undefined,
  ): void {
    const messages = [...this.files.load().values()].sort((a, b) => a.number - b.number);
    // All of them first, since an agent acts on its queue as soon as one of them changes.
    for (const message of messages) this.place(message);
    this.lastNumber = messages.at(-1)?.number ?? 0;
    const known = new Map(
      messages.map((it) => [it, it.state === 'delivering' && (progressOf(it) ?? CUT_SHORT)]),
    );
    for (const [message, progress] of known) {
      const orphaned = !agentIds.has(message.agentId);
      if (message.state === 'held' && orphaned) this.finish(message, AGENT_REMOVED);
      if (progress === 'held')
        this.move(message, { state: 'held', reason: null }).catch(
          logged('holding a message again'),
        );
      else if (progress && progress !== 'delivering') this.finish(message, progress);
    }
  }

  queueOf(agentId: string): readonly Message[] {
    return this.queues.get(agentId) ?? [];
  }

  all(): Message[] {
    const messages = [...this.archive.kept.values(), ...this.waiting.values()];
    return messages.sort((a, b) => a.number - b.number);
  }

  find(id: string): Message | undefined {
    return this.waiting.get(id) ?? this.archive.kept.get(id);
  }

  /** Also of a message that has been pruned. */
  statusOf(id: string): Omit<MessageStatus, 'paused'> | undefined {
    return this.find(id) ?? this.archive.outcomeOfPruned(id);
  }

  /** Resolves when the message is on the disk. An id that is known adds nothing. */
  async post(letter: Letter): Promise<void> {
    if (this.statusOf(letter.id)) return;
    const fresh = { createdAt: Date.now(), setAside: null };
    return this.arriving.get(letter.id)?.stored ?? this.enqueue({ ...fresh, ...letter });
  }

  async resend(message: Message): Promise<void> {
    return this.arriving.get(message.id)?.stored ?? this.enqueue(message);
  }

  /** If that cannot be stored, the message is as it was. */
  async cancel(message: Message): Promise<void> {
    const { state, reason } = message;
    await this.move(message, { state: 'cancelled', reason: 'it was withdrawn' }).catch(
      (error: unknown) => {
        this.move(message, { state, reason }).catch(() => {});
        throw error;
      },
    );
  }

  pause(message: Message, reason: string): void {
    message.paused = reason;
    this.store(message).catch(logged('pausing a message'));
    this.emit('change', message.agentId);
  }

  /** Puts paused messages at the end of their queue, so that a retry that was sent meanwhile is first. */
  async unpause(messages: Message[]): Promise<void> {
    const moves = messages.map((message) =>
      this.move(message, { paused: undefined, number: ++this.lastNumber }),
    );
    await Promise.all(moves);
  }

  /** The agent is no more. A message in mid-delivery gets its outcome from there. */
  cancelQueue(agentId: string): void {
    const held = this.queueOf(agentId).filter(({ state }) => state === 'held');
    for (const message of held) this.finish(message, AGENT_REMOVED);
  }

  /** Stores that a delivery may begin at any moment, so that no crash can lead to a second. */
  reserve(message: Message, setAside = message.setAside): Promise<void> {
    return this.files.save(message.id, { ...message, setAside, state: 'delivering' });
  }

  /** Stores the message as it is now, which takes back a `reserve` that nothing came of. */
  store(message: Message): Promise<void> {
    return this.find(message.id) ? this.files.save(message.id, message) : Promise.resolve();
  }

  /** After `reserve`, as the first byte is written. */
  begin(message: Message, setAside = message.setAside): void {
    Object.assign(message, { state: 'delivering', setAside });
    this.emit('change', message.agentId);
  }

  /** What has happened cannot be taken back, so a failure to store it is only logged. */
  finish(message: Message, outcome: Outcome): void {
    this.move(message, outcome).catch(logged('storing the outcome of a message'));
  }

  /** Resolves when all that has been said of the message so far is on the disk. */
  stored(id: string): Promise<void> {
    return this.files.settledFor(id);
  }

  private enqueue(letter: Letter & Pick<Message, 'createdAt' | 'setAside'>): Promise<void> {
    const { id, agentId } = letter;
    const arriving = [...this.arriving.values()].filter((other) => other.agentId === agentId);
    if (this.queueOf(agentId).length + arriving.length >= MAX_HELD_MESSAGES) {
      throw new AgentsError(
        'limit',
        `${letter.agent} already has ${MAX_HELD_MESSAGES} messages held, which is the limit`,
        `See why: agents explain ${letter.agent}`,
      );
    }
    const message: Message = {
      ...letter,
      number: ++this.lastNumber,
      state: 'held',
      reason: null,
      paused: undefined,
    };
    const stored = this.files
      .propose(id, message)
      .finally(() => this.arriving.delete(id))
      .then(() => {
        const earlier = this.find(id);
        if (earlier) this.displace(earlier);
        this.place(message);
        this.emit('change', agentId);
      });
    this.arriving.set(id, { agentId, stored });
    return stored;
  }

  private move(message: Message, to: Partial<Message>): Promise<void> {
    this.displace(message);
    Object.assign(message, to);
    const stored = this.files.save(message.id, message);
    this.place(message);
    this.emit('change', message.agentId);
    return stored;
  }

  private place(message: Message): void {
    if (!isWaiting(message.state)) {
      for (const id of this.archive.add(message))
        this.files.remove(id).catch(logged('pruning a message'));
      return;
    }
    const queue = this.queues.get(message.agentId) ?? [];
    queue.splice(queue.findLastIndex(({ number }) => number < message.number) + 1, 0, message);
    this.queues.set(message.agentId, queue);
    this.waiting.set(message.id, message);
  }

  private displace(message: Message): void {
    if (!this.waiting.delete(message.id)) return this.archive.remove(message);
    const queue = this.queues.get(message.agentId) ?? [];
    queue.splice(queue.indexOf(message), 1);
    if (queue.length === 0) this.queues.delete(message.agentId);
  }
}

import { EventEmitter } from 'node:events';
import type { AgentInfo, Size } from '../protocol/agent';
import { InputFrame, type DriverFrame } from '../protocol/frames';
import { MAX_PENDING_INPUT_BYTES } from '../protocol/limits';
import { Link, type Dial, type LinkSocket } from '../system/link';
import { PendingInput } from '../system/pending-input';
import { RETRIES, type LinkState } from '../system/recovery';
import { waitUntil } from '../system/wait';
import { parseFrame } from '../system/websocket';
import type { BrokerClient } from './broker-client';
import { dialBroker } from './socket';

/** How long a detach may wait for the keys typed just before it. */
const CLOSE_TIMEOUT_MS = 2000;

/**
 * Each is given once, however much input follows. `restored` ends `lost`, `drained` ends
 * `backpressure`, and `refused` and `failed` are final.
 */
export interface InputNotice {
  kind: 'lost' | 'restored' | 'refused' | 'failed' | 'backpressure' | 'drained' | 'dropped';
  text: string;
}

export interface InputListener {
  notice(notice: InputNotice): void;
  state?(state: LinkState): void;
}

/** Carries a person's keys to one instance of an agent, or to nobody. */
export class InputLink {
  /** Goes with the size, so set it before the first `setSize`. */
  passthrough = false;
  /** It replaces a link that was lost, and says so once it works. */
  followsOutage = false;
  private readonly link: Link;
  /** Keys typed while the first socket opens. Once anything has gone wrong, nothing is kept. */
  private early? = new PendingInput<{ bytes: Uint8Array }>();
  private size?: { size: Size; take: boolean };
  private lastNotice?: InputNotice['kind'];
  /** Says that keys have gone out, or that they never will. */
  private readonly sending = new EventEmitter<{ progress: [] }>();

  constructor(
    broker: BrokerClient,
    { id, instance }: Pick<AgentInfo, 'id' | 'instance'>,
    private readonly listener: InputListener,
    dial: Dial = dialBroker(broker, '/input', { id, instance }),
  ) {
    this.link = new Link(
      dial,
      { instance, retries: RETRIES },
      {
        message: (data) => this.receive(parseFrame(InputFrame, data)),
        state: (state) => this.entered(state),
      },
    );
  }

  get state(): LinkState {
    return this.link.state;
  }

  /** Sends the keys as one frame, so that a paste arrives whole or not at all. False if dropped. */
  write(keys: Uint8Array | string): boolean {
    const bytes = typeof keys === 'string' ? Buffer.from(keys) : keys;
    const socket = this.link.live;
    const hasRoom = socket
      ? socket.bufferedAmount + bytes.length <= MAX_PENDING_INPUT_BYTES
      : this.early?.hasRoomFor(bytes.length);
    if (hasRoom === undefined) return false;
    if (!hasRoom) {
      this.say('dropped', 'keys dropped: too much input is waiting');
      return false;
    }
    if (socket) this.send(socket, bytes);
    else this.early?.add({ bytes });
    return true;
  }

  /** The size applies while this client is alone, or the last to type or `take`. */
  setSize(size: Size, take = false): void {
    this.size = { size, take };
    this.sendSize();
  }

  hurry(): void {
    this.link.hurry();
  }

  /** Keys that were taken before it still go out, unless the link is down or too slow. */
  async close(): Promise<void> {
    if (this.hasUnsent()) {
      await waitUntil(() => !this.hasUnsent() || undefined, {
        on: [[this.sending, 'progress']],
        withinMs: CLOSE_TIMEOUT_MS,
      });
    }
    this.link.close();
  }

  private hasUnsent(): boolean {
    return Boolean(this.link.live?.bufferedAmount ?? this.early?.waiting.length);
  }

  private send(socket: LinkSocket, bytes: Uint8Array): void {
    socket.send(bytes, () => this.sending.emit('progress'));
  }

  private sendSize(): void {
    const socket = this.link.live;
    if (!socket || !this.size) return;
    const frame: DriverFrame = { type: 'size', ...this.size, passthrough: this.passthrough };
    socket.send(JSON.stringify(frame));
    // Reconnecting is no reason to take the size from another client.
    this.size.take = false;
  }

  private receive(frame: InputFrame | undefined): void {
    if (frame?.type === 'identity') this.link.identify(frame.instance);
    else if (this.state.phase === 'checking') this.link.identify(undefined);
    else if (frame?.type === 'dropped')
      this.listener.notice({ kind: 'dropped', text: `keys dropped: ${frame.reason}` });
    else if (frame?.type === 'outage') this.sayOutage(frame.active);
    else if (frame?.active) this.say('backpressure', 'not reading its input; keys are waiting');
    else if (frame) this.say('drained', 'reading its input again');
  }

  private entered(state: LinkState): void {
    const early = this.early;
    if (state.phase !== 'checking') this.early = undefined;
    if (state.phase === 'live') {
      this.sendSize();
      for (const { bytes } of early?.take() ?? []) this.write(bytes);
      if (!early || this.followsOutage) this.sayOutage(false);
    } else if (state.phase === 'waiting') {
      this.sayOutage(true);
    } else if (state.phase === 'refused' || state.phase === 'failed') {
      this.say(state.phase, `input ${state.phase}: ${state.reason}`);
    }
    this.listener.state?.(state);
    this.sending.emit('progress');
  }

  private sayOutage(active: boolean): void {
    if (active) this.say('lost', 'input lost, reconnecting; keys are dropped');
    else this.say('restored', 'input restored; keys typed meanwhile were dropped');
  }

  private say(kind: InputNotice['kind'], text: string): void {
    if (this.lastNotice === kind) return;
    this.lastNotice = kind;
    this.listener.notice({ kind, text });
  }
}

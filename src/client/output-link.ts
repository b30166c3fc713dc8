import type { AgentInfo, Size } from '../protocol/agent';
import { OutputFrame, type ViewerFrame } from '../protocol/frames';
import { OUTPUT_ACK_BYTES } from '../protocol/limits';
import { Link } from '../system/link';
import { RETRIES, type LinkState } from '../system/recovery';
import { parseFrame } from '../system/websocket';
import type { BrokerClient } from './broker-client';
import { dialBroker } from './socket';

export interface OutputListener {
  /** Replaces everything before it: write `data` to a reset screen of this size. */
  snapshot(size: Size, data: string): void;
  data(bytes: Buffer): void;
  resize(size: Size): void;
  ended?(): void;
  clipboard?(base64: string): void;
  state?(state: LinkState): void;
}

/** Follows the screen of one instance. After a lost connection it starts from a new snapshot. */
export class OutputLink {
  private readonly link: Link;
  private received = 0;
  private acknowledged = 0;
  private focused = true;

  constructor(
    broker: BrokerClient,
    { instance }: Pick<AgentInfo, 'instance'>,
    private readonly listener: OutputListener,
    /** `every-byte` is for recording: a flood is passed on, where `screen` skips to a snapshot. */
    wants: 'screen' | 'every-byte' = 'screen',
  ) {
    this.link = new Link(
      dialBroker(broker, '/output', { instance, wants }),
      { retries: RETRIES },
      {
        message: (data, binary) => this.receive(data, binary),
        state: (state) => {
          this.received = this.acknowledged = 0;
          if (!this.focused) this.send({ type: 'focus', focused: false });
          listener.state?.(state);
        },
      },
    );
  }

  get state(): LinkState {
    return this.link.state;
  }

  /** A pane without the focus gets its output in batches, on a clock that all of them share. */
  setFocused(focused: boolean): void {
    if (focused === this.focused) return;
    this.focused = focused;
    this.send({ type: 'focus', focused });
  }

  hurry(): void {
    this.link.hurry();
  }

  close(): void {
    this.link.close();
  }

  private receive(data: Buffer, binary: boolean): void {
    const frame = binary ? undefined : parseFrame(OutputFrame, data);
    if (binary) this.listener.data(data);
    else if (frame?.type === 'snapshot') this.listener.snapshot(frame.size, frame.data);
    else if (frame?.type === 'resize') this.listener.resize(frame.size);
    else if (frame?.type === 'clipboard') this.listener.clipboard?.(frame.data);
    else if (frame?.type === 'ended') this.listener.ended?.();
    this.received += data.length;
    if (this.received - this.acknowledged < OUTPUT_ACK_BYTES) return;
    this.acknowledged = this.received;
    this.send({ type: 'received', bytes: this.received });
  }

  private send(frame: ViewerFrame): void {
    this.link.live?.send(JSON.stringify(frame));
  }
}

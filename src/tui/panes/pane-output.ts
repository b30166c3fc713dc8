import type { BrokerClient } from '../../client/broker-client';
import { OutputLink } from '../../client/output-link';
import type { AgentInfo, Size } from '../../protocol/agent';
import type { Screen } from '../../terminal/screen';
import { sameSize } from '../layout/rect';
import { WholeFrames } from './whole-frames';

export interface OutputListener {
  /** The screen's cells have changed. */
  drawn(): void;
  resized(): void;
  /** The state of its link has changed. */
  changed(): void;
  clipboard(text: string): void;
}

/** Keeps a screen equal to the broker's. */
export class PaneOutput {
  readonly link: OutputLink;
  private readonly frames: WholeFrames;

  constructor(broker: BrokerClient, agent: AgentInfo, screen: Screen, listener: OutputListener) {
    this.frames = new WholeFrames((bytes) => {
      screen.write(bytes);
      listener.drawn();
    });
    const resize = (size: Size) => {
      if (sameSize(size, screen.size)) return;
      screen.resize(size);
      listener.resized();
    };
    this.link = new OutputLink(broker, agent, {
      snapshot: (size, data) => {
        this.frames.discard();
        screen.reset();
        resize(size);
        this.frames.release(Buffer.from(data));
      },
      data: (bytes) => this.frames.push(bytes),
      resize: (size) => {
        this.frames.release();
        resize(size);
      },
      clipboard: (base64) => listener.clipboard(Buffer.from(base64, 'base64').toString()),
      state: () => listener.changed(),
    });
  }

  close(): void {
    this.frames.discard();
    this.link.close();
  }
}

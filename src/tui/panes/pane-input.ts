import type { BrokerClient } from '../../client/broker-client';
import { InputLink, type InputNotice } from '../../client/input-link';
import type { AgentInfo, Size } from '../../protocol/agent';
import { sameSize } from '../layout/rect';

/** A window that is being dragged reports sizes faster than this, and a program redraws for each. */
const SETTLE_MS = 100;
/** How long good news stays in the border. */
const PASSING_NOTICE_MS = 8000;
const PASSING: InputNotice['kind'][] = ['restored', 'drained', 'dropped'];

/** A pane's keys and size on their way to the program, and what the person is told about that. */
export class PaneInput {
  notice?: InputNotice;
  readonly link: InputLink;
  private outgoing: Uint8Array[] = [];
  private size?: Size;
  private sizeTimer?: NodeJS.Timeout;
  private noticeTimer?: NodeJS.Timeout;

  constructor(
    broker: BrokerClient,
    agent: AgentInfo,
    private readonly changed: () => void,
  ) {
    this.link = new InputLink(broker, agent, { notice: (notice) => this.show(notice) });
  }

  /** The events of one read travel as one frame. */
  write(bytes: Uint8Array): void {
    if (this.outgoing.push(bytes) === 1) queueMicrotask(() => this.flush());
  }

  resize({ cols, rows }: Size): void {
    const previous = this.size;
    this.size = { cols, rows };
    if (!previous) return this.sendSize();
    if (sameSize(previous, this.size)) return;
    clearTimeout(this.sizeTimer);
    this.sizeTimer = setTimeout(() => this.sendSize(), SETTLE_MS);
  }

  get resizing(): boolean {
    return this.sizeTimer !== undefined || this.link.state.phase !== 'live';
  }

  close(): void {
    this.flush();
    clearTimeout(this.sizeTimer);
    clearTimeout(this.noticeTimer);
    this.link.close();
  }

  private flush(): void {
    if (!this.outgoing.length) return;
    // What is typed after a zoom is meant for the program at its new size.
    if (this.sizeTimer) this.sendSize();
    this.link.write(Buffer.concat(this.outgoing));
    this.outgoing = [];
  }

  private sendSize(): void {
    clearTimeout(this.sizeTimer);
    this.sizeTimer = undefined;
    if (this.size) this.link.setSize(this.size);
  }

  private show(notice: InputNotice | undefined): void {
    clearTimeout(this.noticeTimer);
    this.notice = notice;
    if (notice && PASSING.includes(notice.kind)) {
      this.noticeTimer = setTimeout(() => this.show(undefined), PASSING_NOTICE_MS);
    }
    this.changed();
  }
}

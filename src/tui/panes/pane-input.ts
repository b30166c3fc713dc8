import type { BrokerClient } from '../../client/broker-client';
import { InputLink, type InputNotice } from '../../client/input-link';
import type { AgentInfo, Size } from '../../protocol/agent';
import { sameSize } from '../layout/rect';

/** The broker lets a size settle before it applies it. By now it has, or another client's rules. */
const RESIZE_MS = 600;
/** How long good news stays in the border. */
const PASSING_NOTICE_MS = 8000;
/** Keys wait no longer than this for the screen whose modes say how to spell them. */
const MODES_MS = 3000;
const PASSING: InputNotice['kind'][] = ['restored', 'drained', 'dropped'];

/** A pane's keys and size on their way to the program, and what the person is told about that. */
export class PaneInput {
  notice?: InputNotice;
  readonly link: InputLink;
  private outgoing: Uint8Array[] = [];
  /** Until a new pane has its first snapshot, it cannot know whether a paste is to be bracketed. */
  private held?: { spellings: (() => Uint8Array)[]; timer: NodeJS.Timeout };
  private size?: Size;
  private sizeTimer?: NodeJS.Timeout;
  private noticeTimer?: NodeJS.Timeout;

  constructor(
    broker: BrokerClient,
    agent: AgentInfo,
    private readonly changed: () => void,
    /** Some keys have not reached the program, or are stuck on their way. */
    private readonly undelivered: () => void,
  ) {
    this.link = new InputLink(broker, agent, { notice: (notice) => this.show(notice) });
  }

  /** The events of one read travel as one frame. */
  write(spell: () => Uint8Array): void {
    if (this.held) return void this.held.spellings.push(spell);
    const bytes = spell();
    if (bytes.length && this.outgoing.push(bytes) === 1) queueMicrotask(() => this.flush());
  }

  hold(): void {
    this.held = { spellings: [], timer: setTimeout(() => this.release(), MODES_MS) };
  }

  release(): void {
    const { held } = this;
    if (!held) return;
    this.held = undefined;
    clearTimeout(held.timer);
    for (const spell of held.spellings) this.write(spell);
    this.flush();
  }

  resize({ cols, rows }: Size): void {
    if (this.size && sameSize(this.size, { cols, rows })) return;
    this.size = { cols, rows };
    this.link.setSize(this.size);
    clearTimeout(this.sizeTimer);
    this.sizeTimer = setTimeout(() => {
      this.sizeTimer = undefined;
      this.changed();
    }, RESIZE_MS);
  }

  /** Whether the pane's size may still be on its way to the program. */
  get resizing(): boolean {
    return this.sizeTimer !== undefined;
  }

  close(): void {
    this.release();
    this.flush();
    clearTimeout(this.sizeTimer);
    clearTimeout(this.noticeTimer);
    void this.link.close();
  }

  private flush(): void {
    if (this.outgoing.length && !this.link.write(Buffer.concat(this.outgoing))) this.undelivered();
    this.outgoing = [];
  }

  private show(notice: InputNotice | undefined): void {
    clearTimeout(this.noticeTimer);
    this.notice = notice;
    // What is held must not outlast an outage.
    this.release();
    if (notice) this.undelivered();
    if (notice && PASSING.includes(notice.kind)) {
      this.noticeTimer = setTimeout(() => this.show(undefined), PASSING_NOTICE_MS);
    }
    this.changed();
  }
}

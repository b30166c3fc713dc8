import {
  advance,
  deadlineOf,
  FIRST_STATE,
  type LinkEvent,
  type LinkState,
  type RecoveryPolicy,
} from './recovery';

/** The part of a WebSocket that a link uses. */
export interface LinkSocket {
  send(data: Uint8Array | string, sent?: () => void): void;
  readonly bufferedAmount: number;
}

export interface DialEvents {
  opened: (socket: LinkSocket) => void;
  message: (data: Buffer, binary: boolean) => void;
  /** The socket could not be opened, or has ended. */
  broke: () => void;
  /** The other side has said no, and would again. */
  rejected: (reason: string) => void;
}

/** Opens one socket, and ends it when the signal aborts. */
export type Dial = (events: DialEvents, signal: AbortSignal) => Promise<void>;

export interface LinkListener {
  message(data: Buffer, binary: boolean): void;
  state(state: LinkState, previous: LinkState): void;
}

/** Runs the recovery machine. It owns at most one socket and one timer. */
export class Link {
  state = FIRST_STATE;
  private socket?: LinkSocket;
  private attempt?: AbortController;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly dial: Dial,
    private readonly policy: RecoveryPolicy,
    private readonly listener: LinkListener,
  ) {
    this.enter();
  }

  /** The socket, only while it is known to lead to the right instance. */
  get live(): LinkSocket | undefined {
    return this.state.phase === 'live' ? this.socket : undefined;
  }

  /** Says which instance the open socket leads to. */
  identify(instance: string | null | undefined): void {
    this.dispatch({ type: 'identity', instance });
  }

  /** Cuts a backoff short, for when the other side is known to be back. */
  hurry(): void {
    if (this.state.phase === 'waiting') this.dispatch({ type: 'deadline' });
  }

  close(): void {
    this.dispatch({ type: 'close' });
  }

  private dispatch(event: LinkEvent): void {
    const previous = this.state;
    this.state = advance(previous, event, this.policy);
    if (this.state === previous) return;
    this.enter();
    this.listener.state(this.state, previous);
  }

  private enter(): void {
    clearTimeout(this.timer);
    const deadline = deadlineOf(this.state);
    if (deadline) this.timer = setTimeout(() => this.dispatch({ type: 'deadline' }), deadline);
    if (this.state.phase === 'checking' || this.state.phase === 'live') return;
    this.socket = undefined;
    this.attempt?.abort();
    if (this.state.phase === 'opening') this.open();
  }

  private open(): void {
    this.attempt = new AbortController();
    const { signal } = this.attempt;
    // A socket that was given up on can still report; only the current one is heard.
    const current =
      <A extends unknown[]>(handle: (...args: A) => void) =>
      (...args: A) => {
        if (!signal.aborted) handle(...args);
      };
    const events: DialEvents = {
      opened: current((socket) => {
        this.socket = socket;
        this.dispatch({ type: 'opened' });
      }),
      message: current((data, binary) => this.listener.message(data, binary)),
      broke: current(() => this.dispatch({ type: 'broke' })),
      rejected: current((reason) => this.dispatch({ type: 'rejected', reason })),
    };
    this.dial(events, signal).catch(events.broke);
  }
}

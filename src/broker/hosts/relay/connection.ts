import { EventEmitter, once } from 'node:events';
import { AgentsError, messageOf } from '../../../protocol/errors';
import type { HostStatus, RelayHost } from '../../../protocol/host';
import { Link, type DialEvents } from '../../../system/link';
import { oneAtATime } from '../../../system/serial-queue';
import { parseFrame } from '../../../system/websocket';
import { RelayApi } from './api';
import { findEndpoint } from './endpoint';
import { labelOf } from './failure';
import { RelayEvent, type Listing } from './wire';

/** Relay answers no ping of ours, and sends its own every 30 s. */
const SILENCE_MS = 40_000;
/** Less than a release takes. A key that reaches Relay after one can wait out the next spawn there. */
const LISTING_FRESH_MS = 5;
/** The events after which a name may belong to another process, or to none. */
const SUCCESSION = /^agent_(spawned|exit|exited|released|restart|permanently_dead)/;

interface ConnectionEvents {
  event: [event: RelayEvent];
  /** A list is being asked for. It will show the outcome of every event so far. */
  listing: [];
  listed: [workers: Listing[]];
  lost: [];
  /** An attempt to connect has ended, or `status` is different for another reason. */
  status: [];
}

/** The events socket of one Relay host and its list of workers. It reconnects until it is closed. */
export class RelayConnection extends EventEmitter<ConnectionEvents> {
  status: HostStatus = { state: 'connecting', reason: null };
  /** Only while the events socket is open. */
  private open?: { api: RelayApi; fail: (error: unknown) => void };
  /** Why the present attempt failed, where that is known. */
  private failure?: string;
  private listedAt = -Infinity;
  /** How many events of a succession have come. A list that crosses one may be from before it. */
  private successions = 0;
  private readonly link: Link;

  constructor(readonly host: RelayHost) {
    super();
    // Every command that waits for it listens.
    this.setMaxListeners(0);
    this.link = new Link(
      (events, signal) => this.dial(events, signal),
      { retries: Infinity },
      { message() {}, state: () => this.entered() },
    );
  }

  /** Nothing is asked of a broker whose events we would not hear. */
  get api(): RelayApi {
    if (this.open) return this.open.api;
    throw this.problem;
  }

  get isOpen(): boolean {
    return this.open !== undefined;
  }

  get problem(): AgentsError {
    const cause = this.status.reason ?? `${labelOf(this.host.name)} has not answered yet`;
    return new AgentsError('unreachable', cause, 'See "agents host ls".');
  }

  /** Whether the last list is too young for any of its workers to have been replaced. */
  get isFresh(): boolean {
    return performance.now() - this.listedAt < LISTING_FRESH_MS;
  }

  /** Lists the workers again. A broker that cannot list them counts as lost. */
  readonly refresh = oneAtATime(async () => {
    const { open, api, successions } = this;
    this.emit('listing');
    const workers = await api.list().catch((error: unknown) => {
      open?.fail(error);
      throw error;
    });
    if (open !== this.open) throw this.problem;
    this.emit('listed', workers);
    if (successions === this.successions) this.listedAt = performance.now();
  });

  /** Resolves when the list is as new as it can be had. An attempt that already hangs is not waited for. */
  async catchUp(signal: AbortSignal): Promise<void> {
    const { phase } = this.link.state;
    if (phase === 'live') return this.refresh();
    if (phase !== 'waiting' && this.status.state !== 'connecting') return;
    this.link.hurry();
    await once(this, 'status', { signal });
  }

  close(): void {
    this.removeAllListeners();
    this.link.close();
  }

  private async dial(events: DialEvents, signal: AbortSignal): Promise<void> {
    this.failure = undefined;
    const fail = (error: unknown) => {
      if (!signal.aborted) this.failure = messageOf(error);
      events.broke();
    };
    try {
      const api = await probe(this.host);
      const socket = api.eventsSocket(events, signal);
      const silence = setTimeout(events.broke, SILENCE_MS);
      signal.addEventListener('abort', () => clearTimeout(silence));
      socket.on('ping', () => silence.refresh());
      socket.on('message', (data: Buffer) => {
        if (signal.aborted) return;
        silence.refresh();
        this.receive(parseFrame(RelayEvent, data));
      });
      socket.on('open', () => {
        this.open = { api, fail };
        this.refresh().then(() => events.opened(socket), fail);
      });
    } catch (error) {
      fail(error);
    }
  }

  /** Most events name no generation, so the list says what they have changed. */
  private receive(event: RelayEvent | undefined): void {
    if (!event) return;
    this.emit('event', event);
    if (event.kind === 'worker_stream') return;
    if (SUCCESSION.test(event.kind)) {
      this.successions++;
      this.listedAt = -Infinity;
    }
    this.refresh().catch(() => {});
  }

  private entered(): void {
    const { phase } = this.link.state;
    if (phase === 'opening') return;
    if (phase === 'live') {
      this.status = { state: 'connected', reason: null };
    } else {
      const reason = this.failure ?? `the connection to ${labelOf(this.host.name)} is down`;
      this.status = { state: 'unreachable', reason };
      this.open = undefined;
      this.emit('lost');
    }
    this.emit('status');
  }
}

/** A failed upgrade would not say why, so a plain request goes first. */
export async function probe(host: RelayHost): Promise<RelayApi> {
  const api = new RelayApi(host.name, await findEndpoint(host));
  await api.list();
  return api;
}

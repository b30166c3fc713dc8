import { isUtf8 } from 'node:buffer';
import { AgentsError } from '../../../protocol/errors';
import { MIB } from '../../../protocol/limits';
import { Link, type DialEvents } from '../../../system/link';
import { PendingInput } from '../../../system/pending-input';
import type { LinkState } from '../../../system/recovery';
import { keepAlive, parseFrame } from '../../../system/websocket';
import type { RelayConnection } from './connection';
import { InputReply } from './wire';

/** Relay is known to take twice this in one frame, which is the most that a batch comes to. */
const PIECE_BYTES = MIB;
/** Longer than a round trip, and well before Relay's own word on it, which takes 5 s. */
const BACKPRESSURE_AFTER_MS = 1500;
/** A pong waits behind every stalled write, ours and other clients', for 5 s each. */
const STALLED_PATIENCE_MS = 60_000;

const REFUSALS: Record<string, string> = {
  pty_write_queue_full: 'the program is not reading its input',
  invalid_input: 'Relay did not take the input',
};

interface Write {
  bytes: Uint8Array;
  resolve(): void;
  reject(error: Error): void;
}

export interface InputOwner {
  readonly name: string;
  readonly instance: string;
  /** The instance that had the name in the last list, if that could be told. */
  holderOfName(): string | undefined;
  backpressure(active: boolean): void;
  /** Relay has answered a frame, so output may follow. */
  wrote(): void;
  /** `lost` or `opening` may be different. */
  changed(): void;
}

/**
 * A worker's input socket, opened when it is first needed. Relay binds it to the name, so nothing
 * is sent without a fresh list. One frame is out at a time: more would wait inside Relay, where
 * they could still reach a successor. Nothing is ever sent twice.
 */
export class WorkerInput {
  /** Writes are refused, not kept for later. */
  lost = false;
  private link?: Link;
  private readonly waiting = new PendingInput<Write>();
  /** The writes in the frame that is out, or `listing` while the list for the next one is fetched. */
  private out?: Write[] | 'listing';
  private stall?: NodeJS.Timeout;
  private stalled = false;

  constructor(
    private readonly connection: Pick<RelayConnection, 'api' | 'isFresh' | 'refresh'>,
    private readonly owner: InputOwner,
  ) {}

  get opening(): boolean {
    const phase = this.link?.state.phase;
    return phase === 'opening' || phase === 'checking';
  }

  /** Why the socket will not be tried again. */
  get refusal(): string | undefined {
    const state = this.link?.state;
    return state && 'reason' in state ? state.reason : undefined;
  }

  open(): void {
    this.link ??= new Link(
      (events, signal) => this.dial(events, signal),
      // It is closed when its worker ends, and until then there is nobody to ask for another try.
      { instance: this.owner.instance, retries: Infinity },
      { message: (data) => this.receive(data), state: (state) => this.entered(state) },
    );
  }

  async write(bytes: Uint8Array): Promise<void> {
    if (this.refusal) throw new AgentsError('failed', this.refusal);
    if (this.lost) throw lostError();
    if (!isUtf8(bytes)) throw new AgentsError('unsupported', 'Relay takes only UTF-8 as input');
    this.waiting.checkRoomFor(bytes.length);
    const written = piecesOf(bytes).map(
      (piece) =>
        new Promise<void>((resolve, reject) => this.waiting.add({ bytes: piece, resolve, reject })),
    );
    this.open();
    this.flush();
    await Promise.all(written);
  }

  /** Once Relay has given up waiting for a write, output is the only sign that it has been read. */
  sawOutput(): void {
    if (!this.out) this.setStalled(false);
  }

  /** Closes the socket and drops what waits. The next write opens another. */
  close(reason: Error): void {
    this.link?.close();
    this.link = undefined;
    this.lost = false;
    this.drop(reason);
  }

  // eslint-disable-next-line @typescript-eslint/require-await -- a dial reports a throw by rejecting
  private async dial(events: DialEvents, signal: AbortSignal): Promise<void> {
    const socket = this.connection.api.inputSocket(this.owner.name, events, signal);
    const patienceMs = () => (this.out ? STALLED_PATIENCE_MS : undefined);
    socket.once('upgrade', (response) =>
      socket.once('open', () => keepAlive(socket, response.socket, patienceMs)),
    );
    socket.once('message', (first: Buffer) => {
      const reply = parseFrame(InputReply, first);
      if (reply?.code === 'unsupported_runtime') return events.rejected('it has no terminal');
      if (reply?.type !== 'pty_input_ready') return events.broke();
      socket.on('message', (data: Buffer) => events.message(data, false));
      this.connection.refresh().then(() => {
        events.opened(socket);
        if (!signal.aborted) this.link?.identify(this.owner.holderOfName());
      }, events.broke);
    });
  }

  private entered(state: LinkState): void {
    if (state.phase === 'waiting') this.drop(lostError());
    else if ('reason' in state) this.drop(new AgentsError('failed', state.reason));
    else if (state.phase === 'live') this.flush();
    else return;
    this.lost = state.phase === 'waiting';
    this.owner.changed();
  }

  private flush(): void {
    const socket = this.link?.live;
    const { waiting } = this.waiting;
    if (!socket || this.out || waiting.length === 0) return;
    if (!this.connection.isFresh) return this.listFirst();
    let bytes = 0;
    const count = waiting.findIndex((write) => (bytes += write.bytes.length) >= PIECE_BYTES);
    this.out = this.waiting.take(count < 0 ? Infinity : count + 1);
    // Relay would unwrap a text frame that looks like its JSON envelope.
    socket.send(Buffer.concat(this.out.map((write) => write.bytes)));
    this.stall = setTimeout(() => this.setStalled(true), BACKPRESSURE_AFTER_MS);
  }

  /** A list without our worker closes this input, and so does a failure to get one. */
  private listFirst(): void {
    this.out = 'listing';
    const goOn = () => {
      if (this.out === 'listing') this.out = undefined;
      this.flush();
    };
    this.connection.refresh().then(goOn, () => {});
  }

  private receive(data: Buffer): void {
    const reply = parseFrame(InputReply, data);
    const writes = this.out;
    if (!reply || !Array.isArray(writes)) return;
    const { type, code = '' } = reply;
    this.out = undefined;
    clearTimeout(this.stall);
    this.setStalled(code === 'worker_timeout' || code === 'pty_write_queue_full');
    // After a timeout the bytes still wait in the worker, and land when the program reads.
    const taken = type === 'pty_input_ack' || code === 'worker_timeout';
    for (const write of writes) {
      if (taken) write.resolve();
      else write.reject(new AgentsError('failed', REFUSALS[code] ?? 'Relay has lost the worker'));
    }
    this.owner.wrote();
    this.flush();
  }

  private drop(reason: Error): void {
    const writes = [...(Array.isArray(this.out) ? this.out : []), ...this.waiting.take()];
    this.out = undefined;
    clearTimeout(this.stall);
    this.setStalled(false);
    for (const write of writes) write.reject(reason);
  }

  private setStalled(stalled: boolean): void {
    if (stalled === this.stalled) return;
    this.stalled = stalled;
    this.owner.backpressure(stalled);
  }
}

function lostError(): AgentsError {
  return new AgentsError('unreachable', 'the input connection to Relay is lost; reconnecting');
}

/** Each piece is valid UTF-8 by itself. */
function piecesOf(bytes: Uint8Array): Uint8Array[] {
  const pieces = [];
  for (let start = 0, end; start < bytes.length; start = end) {
    end = Math.min(start + PIECE_BYTES, bytes.length);
    while (((bytes[end] ?? 0) & 0xc0) === 0x80) end--;
    pieces.push(bytes.subarray(start, end));
  }
  return pieces;
}

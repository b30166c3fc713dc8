import { isDeepStrictEqual } from 'node:util';
import type { Size } from '../../../protocol/agent';
import { oneAtATime } from '../../../system/serial-queue';
import type { RelayApi } from './api';

/** Relay lets another client take over after 300 s without a request. */
const RENEW_MS = 60_000;
/** Each key asks for its pane's size. One that we lack is asked of Relay this often at most. */
const ASK_AGAIN_MS = 1000;

export interface LeaseOwner {
  readonly name: string;
  /** Throws while the worker is out of reach. */
  api(): RelayApi;
  size(): Size;
  /** Runs a request that may resize the worker, and gives the size that it applied, if any. */
  resizing(request: () => Promise<Size | undefined>): Promise<void>;
}

/** Owns a worker's size for as long as a person drives it, unless another client of Relay does. */
export class SizeLease {
  /** Another client has it. */
  denied = false;
  private wanted?: Size;
  private askedAt = -Infinity;
  private renewal?: NodeJS.Timeout;

  constructor(
    private readonly owner: LeaseOwner,
    /** The same after a crash of ours, so that what was left behind can be released. */
    private readonly session: string,
    private mayHold: boolean,
  ) {}

  want(size: Size): void {
    if (isDeepStrictEqual(size, this.wanted)) {
      const met = !this.denied && isDeepStrictEqual(size, this.owner.size());
      if (met || performance.now() - this.askedAt < ASK_AGAIN_MS) return;
    }
    this.wanted = size;
    this.askedAt = performance.now();
    void this.settle();
  }

  release(): Promise<void> {
    this.forget();
    return this.settle();
  }

  /** The worker has ended, or nobody wants its size any more. */
  forget(): void {
    this.wanted = undefined;
    this.denied = false;
    clearTimeout(this.renewal);
  }

  /** Brings Relay in line. What fails is made up for at the next key, renewal or reconnect. */
  readonly settle = oneAtATime(() => this.ask().catch(() => {}));

  private async ask(): Promise<void> {
    const { owner, wanted, session } = this;
    if (!wanted) {
      if (this.mayHold) await owner.api().releaseSize(owner.name, session);
      this.mayHold = false;
      return;
    }
    clearTimeout(this.renewal);
    this.renewal = setTimeout(() => void this.settle(), RENEW_MS);
    const api = owner.api();
    this.mayHold = true;
    await owner.resizing(async () => {
      const { applied, reason } = await api.resize(owner.name, wanted, session);
      this.denied = this.wanted !== undefined && reason === 'not_resize_owner';
      return applied && reason !== 'unchanged' ? wanted : undefined;
    });
  }
}

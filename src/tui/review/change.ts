import type { Located } from '../../client/fleet';
import { readDiff } from '../../client/worktrees';
import type { AgentInfo } from '../../protocol/agent';
import { messageOf } from '../../protocol/errors';
import { MAX_DIFF_BYTES } from '../../protocol/limits';
import { type Patch, parsePatch } from './patch';

/** While the agent works, the diff is read this often, and takes no more than a tenth of the time. */
const REFRESH = { leastMs: 1500, timesLastRead: 10 };

/** The diff that a review shows: the whole change or one turn's, kept current. */
export class Change {
  patches: Patch[] = [];
  /** Undefined for the whole change. `last` follows each new turn. */
  turn?: number | 'last';
  /** What the broker said with the patches. Missing if it failed, or has yet to answer. */
  facts?: Omit<Awaited<ReturnType<typeof readDiff>>, 'files'>;
  /** What the whole change is compared with. */
  base?: string;
  problem?: string;
  /** Nothing of what was chosen has come yet. */
  loading = true;
  private reading?: AbortController;
  private stale = false;
  private version?: string;
  private working = false;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly locate: () => Located,
    private readonly changed: () => void,
  ) {}

  choose(turn: Change['turn']): void {
    this.close();
    this.turn = turn;
    this.loading = true;
    this.refresh();
  }

  /** Call with each new state of the agent. */
  follow({ status, since, changes, changedAt }: AgentInfo): void {
    const version = JSON.stringify([status, since, changes, changedAt]);
    if (version === this.version) return;
    this.version = version;
    this.working = status === 'working';
    this.refresh();
  }

  refresh(): void {
    clearTimeout(this.timer);
    this.stale = this.reading !== undefined;
    if (!this.reading) void this.read((this.reading = new AbortController()).signal);
  }

  close(): void {
    clearTimeout(this.timer);
    this.reading?.abort();
    this.reading = undefined;
  }

  private async read(signal: AbortSignal): Promise<void> {
    const start = performance.now();
    try {
      const { files, ...facts } = await readDiff(
        this.locate(),
        { turn: this.turn, patchBytes: MAX_DIFF_BYTES },
        signal,
      );
      if (signal.aborted) return;
      // A patch that is the same keeps the colours that have been worked out for it.
      const known = new Map(this.patches.map((patch) => [patch.file.path, patch]));
      this.patches = files.map((file) => {
        const old = known.get(file.path);
        const same = old?.file.patch === file.patch && old.file.summary === file.summary;
        return same ? old : parsePatch(file);
      });
      [this.facts, this.problem] = [facts, undefined];
      if (!this.turn) this.base = facts.base;
    } catch (error) {
      if (signal.aborted) return;
      if (this.loading) [this.patches, this.facts] = [[], undefined];
      this.problem = messageOf(error);
    }
    this.loading = false;
    this.reading = undefined;
    const restMs = Math.max(REFRESH.leastMs, REFRESH.timesLastRead * (performance.now() - start));
    if (this.stale) this.refresh();
    else if (this.working) this.timer = setTimeout(() => this.refresh(), restMs);
    this.changed();
  }
}

import { isDeepStrictEqual } from 'node:util';
import { KIB } from '../../../protocol/limits';
import { oneAtATime } from '../../../system/serial-queue';
import type { Source } from '../../source';
import type { AgentView } from '../host';
import { SnapshotDoubt } from '../snapshot-doubt';
import {
  askEverything,
  askRows,
  askState,
  drawDifference,
  drawEverything,
  guessBracketedPaste,
  parseState,
  type PaneState,
} from './capture';
import type { ControlClient } from './control-client';
import {
  LIST_CLIENTS,
  PANE_FORMAT,
  parsePanes,
  parsePeople,
  sizeOf,
  type ClientFacts,
  type PaneFacts,
} from './facts';

/** The copy is compared with the pane once output has rested for this long, and during a flood this often. */
const COMPARE_MS = { rested: 150, busy: 1000 };
/** Past this, output that the screen has no time for is dropped, and a capture takes its place. */
const MAX_WAITING_BYTES = 512 * KIB;
/** A title as screen and tmux take it, which any other terminal would print. It may come in pieces. */
const SCREEN_TITLE = /\x1bk[^\x1b\n]*\x1b\\/g;
const UNFINISHED_TITLE = /\x1b(k[^\x1b\n]{0,1000}\x1b?)?$/;
const PASTE_MODE = '\x1b[?2004';

export interface CopyOwner {
  readonly pane: string;
  historyRows(): number;
  runsCodingAgent(): Promise<boolean>;
  /** Gives false if the pane is no longer that of our process. */
  learn(facts: PaneFacts, people: ClientFacts[]): boolean;
}

/** Keeps an agent's screen equal to a pane: a capture, then the pane's output, and a comparison when that rests. */
export class PaneCopy {
  readonly guesses: SnapshotDoubt;
  /** When tmux last said how the pane is. */
  comparedAt = -Infinity;
  /** `behind`: output has been missed, and more is of no use until the next capture. */
  state: 'behind' | 'following' = 'behind';
  private client?: ControlClient;
  /** If not, a capture is only for tmux's way of wrapping, and the modes that we have still hold. */
  private missedOutput = true;
  private paused = false;
  private waiting = '';
  private unfinished = '';
  private timer?: NodeJS.Timeout;
  private heardAt = 0;

  constructor(
    private readonly source: Pick<Source, 'emit'>,
    private readonly agent: AgentView,
    private readonly owner: CopyOwner,
  ) {
    this.guesses = new SnapshotDoubt(agent.screen);
    agent.onRead(() => this.guesses.saw(agent.seen()) && source.emit('change'));
  }

  /** Whose output counts from now on. */
  follow(client: ControlClient | undefined): void {
    this.client = client;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.fellBehind();
  }

  receive(bytes: string): void {
    this.missedOutput ||= this.state === 'behind' && bytes.includes(PASTE_MODE);
    if (this.state === 'behind') return;
    const text = (this.unfinished + bytes).replace(SCREEN_TITLE, '');
    this.unfinished = UNFINISHED_TITLE.exec(text)?.[0] ?? '';
    this.waiting += text.slice(0, text.length - this.unfinished.length);
    this.heardAt = performance.now();
    this.timer ??= setTimeout(this.compareIfRested, COMPARE_MS.rested, this.heardAt);
    if (!this.paused) this.flush();
    else if (this.waiting.length > MAX_WAITING_BYTES) this.fellBehind();
  }

  fellBehind(): void {
    this.missedOutput = true;
    this.state = 'behind';
    this.waiting = this.unfinished = '';
    this.source.emit('change');
    if (!this.paused) void this.update();
  }

  setPaused(paused: boolean): void {
    this.paused = paused;
    // Not at once: the screen is in the middle of taking output in.
    if (!paused)
      queueMicrotask(() =>
        this.state === 'behind' ? void this.update() : this.paused || this.flush(),
      );
  }

  flush(): void {
    if (!this.waiting) return;
    const bytes = Buffer.from(this.waiting, 'latin1');
    this.waiting = '';
    this.guesses.writing(bytes);
    this.source.emit('data', bytes);
  }

  /** Asks tmux how the pane is, and mends the screen. A failure means that the pane or the client has gone. */
  readonly update = oneAtATime(async () => {
    try {
      if (this.state === 'following') await this.compare();
      if (this.state === 'behind' && this.client) await this.capture();
    } catch {
      return;
    }
    this.source.emit('change');
  });

  private readonly compareIfRested = (since: number): void => {
    const now = performance.now();
    const left = Math.min(this.heardAt + COMPARE_MS.rested, since + COMPARE_MS.busy) - now;
    this.timer = left > 0 ? setTimeout(this.compareIfRested, left, since) : undefined;
    if (left <= 0) void this.update();
  };

  private async compare(): Promise<void> {
    const { screen } = this.agent;
    await this.ask(
      [askRows(this.owner.pane), `capture-pane -pPC -t ${this.owner.pane}`],
      (state, [rows = [], unfinished]) => {
        this.flush();
        const resized = this.resize(state);
        // A screen that has output yet to take in is bound to differ.
        if (!resized && (this.agent.isBehind() || unfinished?.[0])) return;
        const otherBuffer = screen.modes.alternate !== (state.alternate === '1');
        const patch = otherBuffer ? '' : drawDifference(screen, state, rows);
        // tmux rewraps its history in its own way.
        if (otherBuffer || (resized && patch)) this.state = 'behind';
        else if (patch) this.draw(patch);
      },
    );
  }

  private async capture(): Promise<void> {
    const { pane } = this.owner;
    const isAgent = await this.owner.runsCodingAgent();
    const commands = [
      `refresh-client -A '${pane}:continue'`,
      ...askEverything(pane, this.owner.historyRows()),
    ];
    await this.ask(commands, (state, [, ...captures]) => {
      const known = this.missedOutput
        ? guessBracketedPaste(state, isAgent)
        : this.agent.screen.modes.bracketedPaste;
      const bracketed = state.bracketedPaste ? state.bracketedPaste === '1' : known;
      this.state = 'following';
      this.missedOutput = false;
      this.waiting = this.unfinished = '';
      this.resize(state);
      this.draw(drawEverything(state, captures, bracketed));
    });
  }

  /** Runs the commands along with the question of how the pane is. */
  private async ask(
    commands: string[],
    take: (state: PaneState, reply: string[][]) => void,
  ): Promise<void> {
    const { client, owner } = this;
    const all = [
      `display-message -p -t ${owner.pane} ${PANE_FORMAT}`,
      LIST_CLIENTS,
      askState(owner.pane),
      ...commands,
    ];
    await client?.ask(all.join(' ; '), all.length, ([pane, people, state, ...reply]) => {
      const [facts] = parsePanes(pane);
      if (client !== this.client || !facts || !owner.learn(facts, parsePeople(people))) return;
      this.comparedAt = performance.now();
      take(parseState(state), reply);
    });
  }

  private draw(bytes: string): void {
    const { screen } = this.agent;
    const line = () => `${screen.cursor.x} ${screen.rowText(screen.cursor.y)}`;
    const before = line();
    this.source.emit('snapshot', Buffer.from(bytes, 'latin1'));
    if (line() !== before) this.guesses.repainted();
  }

  /** Says whether the size was another. */
  private resize(state: PaneState): boolean {
    const size = sizeOf(state);
    if (isDeepStrictEqual(size, this.agent.screen.size)) return false;
    this.source.emit('resize', size);
    return true;
  }
}

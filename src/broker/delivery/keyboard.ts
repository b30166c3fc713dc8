import { setTimeout as pause } from 'node:timers/promises';
import type { Kind } from '../../kinds/kind';
import type { Reading } from '../../kinds/read/reading';
import type { Agent } from '../agent';
import { isPassive } from '../keystrokes';
import { hasEnter, HeldKeys, type Piece } from './held-keys';
import { isAsking, isLine } from './line-state';
import type { Lookout, Sight } from './lookout';
import type { SituationWatch } from './situation';

/** A key that follows a dialog, or the key before it, sooner than this was not meant for it. */
const REACTION_MS = 300;
/** After this long a command counts as running on, and keys go to it as they would in any terminal. */
const COMMAND_MS = 1000;
/** Codex and Gemini CLI take an Enter that comes on the heels of other keys for a newline. */
const BEFORE_ENTER_MS = 200;
/** For a program to show what an Enter or an Esc has done, before it gets the next key. */
const AFTER_ENTER_MS = 150;

/** However late a turn is to show, the person gets the keyboard back after this long. */
const TURN_MS = 5000;

const WAITING = 'keys typed during a message wait for the input line';
const dropped = (cause: string) => `keys typed during a message were dropped: ${cause}`;

interface Holding {
  kind: Kind;
  keys: HeldKeys;
  since: number;
  /** Text of ours may still be on the line, and the person has not seen it. */
  isShared: boolean;
  /** Held keys have gone, and only an Enter must still keep its distance from them. */
  isCaughtUp?: boolean;
}

/** A person's keys on their way to a program. They wait while a message is typed. */
export class Keyboard {
  private held?: Holding;
  /** From then on the person has seen what is in place of the input line, and types at that. */
  private awareAt = Infinity;

  constructor(
    private readonly agent: Agent,
    private readonly lookout: Lookout,
    private readonly watch: Pick<SituationWatch, 'typing' | 'dueTurn'>,
  ) {}

  async type(bytes: Buffer): Promise<void> {
    const { held } = this;
    const now = performance.now();
    if (!held || now >= this.awareAt || !this.agent.source || isPassive(bytes)) {
      return this.pass(bytes);
    }
    if (held.isCaughtUp && !held.keys.next && !hasEnter(bytes)) return this.pass(bytes);
    held.keys.add(bytes, now);
    if (now - held.since > COMMAND_MS) this.sayWaiting(true);
    if (this.awareAt < Infinity) this.awareAt = Math.max(this.awareAt, now + REACTION_MS);
  }

  /** Holds the keys during the work, and then passes them on, in order. */
  async holding(kind: Kind, work: () => Promise<void>): Promise<void> {
    this.held = { kind, keys: new HeldKeys(), since: performance.now(), isShared: false };
    try {
      await work();
      await this.untilTurnShows();
      await this.passOn(this.held);
    } finally {
      this.held = undefined;
      this.sayWaiting(false);
    }
  }

  /** A held Enter would now submit our text along with the person's. */
  textWasLeft(): void {
    if (this.held) this.held.isShared = true;
  }

  /**
   * Waits, for as long as it takes, until the input line is as wanted. Meanwhile new keys go to
   * whatever is in its place. Gives nothing if the program that had the line has ended.
   */
  async awaitLine(
    isWanted: (reading: Reading) => boolean,
    { orCommand = false } = {},
  ): Promise<Sight | undefined> {
    await this.untilTurnShows();
    const patientUntil = performance.now() + COMMAND_MS;
    try {
      for (;;) {
        const sight = await this.lookout.look();
        const { kind, reading, now } = sight;
        const { held } = this;
        if (sight.exit || (held?.kind.isAgent && held.kind.name !== kind.name)) return undefined;
        const isCommand = !kind.isAgent && reading.activity === 'working';
        if (isWanted(reading) || (isCommand && orCommand && now >= patientUntil)) return sight;
        const reaction = now + (held?.keys.next ? REACTION_MS : 0);
        // A line that is merely out of sight is often back with the next frame.
        if (isAsking(reading)) this.awareAt = Math.min(this.awareAt, reaction);
        else if (!isCommand || !orCommand) this.awareAt = Math.min(this.awareAt, patientUntil);
        if (isAsking(reading) && held?.keys.next) this.sayWaiting(true);
        await this.lookout.changeOr(now < patientUntil ? patientUntil : Infinity);
      }
    } finally {
      this.awareAt = Infinity;
    }
  }

  /** OpenCode drops the keys that come while it changes screens for its first turn. */
  private async untilTurnShows(): Promise<void> {
    const latest = performance.now() + TURN_MS;
    const until = () => Math.min(this.watch.dueTurn.until, latest);
    while (performance.now() < until() && !this.lookout.exit) await this.lookout.changeOr(until());
  }

  private async passOn(held: Holding): Promise<void> {
    const { kind, keys, isShared } = held;
    // The message may raise an approval at once.
    if (kind.isAgent && keys.next) await pause(AFTER_ENTER_MS);
    while (keys.next) {
      const sight = await this.awaitLine(isLine, { orCommand: true });
      if (!sight) return this.agent.notify(dropped('the program ended'));
      if (isShared && keys.next.acts === 'enter') {
        return this.agent.notify(dropped('Enter would have sent the message with them'));
      }
      const { acts, at } = keys.next;
      // A command that runs on gets them as type-ahead, all at once.
      const isAhead = !isLine(sight.reading) && !isShared;
      for (const { bytes } of keys.take(isAhead)) this.pass(bytes).catch(() => {});
      const next: Piece | undefined = keys.next;
      if (next && acts) await pause(Math.min(AFTER_ENTER_MS, next.at - at));
      else if (!acts && kind.isAgent) {
        held.isCaughtUp = true;
        await pause(BEFORE_ENTER_MS);
      }
    }
  }

  private sayWaiting(waiting: boolean): void {
    if (waiting !== (this.agent.notice === WAITING)) this.agent.notify(waiting ? WAITING : null);
  }

  private pass(bytes: Buffer): Promise<void> {
    if (!this.agent.source) return this.agent.write(bytes);
    this.agent.emit('keys', bytes);
    const written = this.agent.write(bytes);
    this.watch.typing.wrote(bytes);
    return written;
  }
}

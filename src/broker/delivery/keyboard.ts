import { setTimeout as pause } from 'node:timers/promises';
import type { Kind } from '../../kinds/kind';
import type { Reading } from '../../kinds/read/reading';
import { AgentsError } from '../../protocol/errors';
import { MAX_PENDING_INPUT_BYTES } from '../../protocol/limits';
import type { Agent } from '../agent';
import { isPassive } from '../keystrokes';
import type { Lookout, Sight } from './lookout';
import type { TypingWatch } from './typing-watch';

/** A key that follows a dialog, or the key before it, sooner than this was not meant for it. */
const REACTION_MS = 300;
/** After this long a command counts as running on, and keys go to it as they would in any terminal. */
const COMMAND_MS = 1000;
/** Codex and Gemini CLI take an Enter that comes on the heels of other keys for a newline. */
const BEFORE_ENTER_MS = 200;
/** For a program to show what an Enter or an Esc has done, before it gets the next key. */
const AFTER_ENTER_MS = 150;
/** What a waiting key costs besides its bytes. */
const KEY_OVERHEAD_BYTES = 256;

const ENTER = /\r|\n|\x1b\[13(;1)?u/;

/** Whether keys that were typed for the input line would reach it. */
export function isLine({ composer, activity }: Reading): boolean {
  return (composer === 'empty' || composer === 'draft') && activity !== 'blocked';
}

/** A person's keys on their way to a program. They wait while a message is typed. */
export class Keyboard {
  private held?: { kind: Kind; keys: { bytes: Buffer; at: number }[]; bytes: number };
  /** From then on the person has seen what is in place of the input line, and types at that. */
  private awareAt = Infinity;

  constructor(
    private readonly agent: Agent,
    private readonly lookout: Lookout,
    private readonly typing: TypingWatch,
  ) {}

  type(bytes: Buffer): Promise<void> {
    const { held } = this;
    const now = performance.now();
    if (!held || now >= this.awareAt || !this.agent.source || isPassive(bytes)) {
      return this.pass(bytes);
    }
    if (held.bytes + bytes.length > MAX_PENDING_INPUT_BYTES) {
      return Promise.reject(new AgentsError('limit', 'too many keys are waiting for a message'));
    }
    held.bytes += bytes.length + KEY_OVERHEAD_BYTES;
    held.keys.push({ bytes, at: now });
    if (this.awareAt < Infinity) this.awareAt = Math.max(this.awareAt, now + REACTION_MS);
    return Promise.resolve();
  }

  /** Holds the keys during the work, and then passes them on, in order. */
  async holding(kind: Kind, work: () => Promise<void>): Promise<void> {
    this.held = { kind, keys: [], bytes: 0 };
    try {
      await work();
      await this.passOn(this.held);
    } finally {
      this.held = undefined;
    }
  }

  /**
   * Waits, for as long as it takes, until the input line is as wanted. Meanwhile new keys go to
   * whatever is in its place. Gives nothing if the program that had the line has ended.
   */
  async awaitLine(
    isWanted: (reading: Reading) => boolean,
    { orCommand = false } = {},
  ): Promise<Sight | undefined> {
    const patientUntil = performance.now() + COMMAND_MS;
    try {
      for (;;) {
        const sight = await this.lookout.look();
        const { kind, reading, now } = sight;
        const { held } = this;
        if (sight.exit || (held?.kind.isAgent && held.kind.name !== kind.name)) return undefined;
        const isCommand = !kind.isAgent && reading.activity === 'working';
        if (isWanted(reading) || (isCommand && orCommand && now >= patientUntil)) return sight;
        const reaction = now + (held?.keys.length ? REACTION_MS : 0);
        if (!isCommand) this.awareAt = Math.min(this.awareAt, reaction);
        else if (!orCommand) this.awareAt = Math.min(this.awareAt, patientUntil);
        await this.lookout.changeOr(now < patientUntil ? patientUntil : Infinity);
      }
    } finally {
      this.awareAt = Infinity;
    }
  }

  private async passOn({ kind, keys }: NonNullable<Keyboard['held']>): Promise<void> {
    const isEnter = (index: number) => ENTER.test(keys[index]?.bytes.toString('latin1') ?? '');
    // The message may raise an approval at once.
    if (kind.isAgent && keys.length > 0) await pause(AFTER_ENTER_MS);
    while (keys.length > 0) {
      const sight = await this.awaitLine(isLine, { orCommand: true });
      if (!sight) return this.agent.notify('keys typed during a message were dropped: it ended');
      const isAhead = !isLine(sight.reading);
      const stop = isAhead ? -1 : keys.findIndex((it, at) => isEnter(at) || it.bytes.at(-1) === 27);
      const submits = stop === 0;
      const batch = keys.splice(0, stop < 0 ? keys.length : Math.max(stop, 1));
      for (const { bytes } of batch) this.pass(bytes).catch(() => {});
      const [next] = keys;
      if (submits && next) await pause(Math.min(AFTER_ENTER_MS, next.at - (batch[0]?.at ?? 0)));
      else if (next && kind.isAgent) await pause(BEFORE_ENTER_MS);
    }
  }

  private pass(bytes: Buffer): Promise<void> {
    if (!this.agent.source) return this.agent.write(bytes);
    this.agent.emit('keys', bytes);
    const written = this.agent.write(bytes);
    this.typing.wrote(bytes);
    return written;
  }
}

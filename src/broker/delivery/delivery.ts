import type { Kind } from '../../kinds/kind';
import type { Reading } from '../../kinds/read/reading';
import { showing } from '../../kinds/submit/text-match';
import { patienceFor, typingFor, wordingFor } from '../../kinds/submit/paste';
import type { Presses } from '../../kinds/submit/style';
import { key } from '../../terminal/input/events';
import { encodeKey, parseKeyName } from '../../terminal/input/key-names';
import type { Agent } from '../agent';
import type { DueTurn } from './due-turn';
import type { Keyboard } from './keyboard';
import type { Lookout, Sight } from './lookout';
import type { Message, Outcome } from './message';
import { advancePress } from './press-steps';
import { advanceSubmit, type SubmitState } from './submit-steps';
import type { TypingWatch } from './typing-watch';

/** Claude Code puts an interrupted prompt back a moment after it has gone idle. */
const PROMPT_RETURN_MS = 300;
/** Ctrl+G, with which every line editor gives up a command that has been begun. */
const ABORT = '\x07';

export interface Hands {
  agent: Agent;
  lookout: Lookout;
  keyboard: Keyboard;
  typing: TypingWatch;
  dueTurn: DueTurn;
}

/** What we type into one program for one message. The person's keys are held all the while. */
export class Delivery {
  private readonly kind: Kind;

  constructor(
    private readonly hands: Hands,
    private sight: Sight,
  ) {
    this.kind = sight.kind;
  }

  /** Pastes at once, so the look that opened the gate must be the latest thing that was awaited. */
  async submit(message: Message): Promise<Outcome> {
    const { kind } = this;
    const { agent, lookout, typing, dueTurn } = this.hands;
    const text = wordingFor(kind, message);
    const { paste, shown, enter } = typingFor(kind, text, agent.screen.modes.bracketedPaste);
    const isPrefixed = typing.prefixed && !kind.isAgent;
    typing.prefixed = false;
    this.write((isPrefixed ? ABORT : '') + paste);

    const plan = {
      kind,
      raw: message.raw ?? false,
      enter: message.noEnter ? undefined : enter,
      isPastedIn: showing(kind, shown, agent.screen.size),
      patienceMs: patienceFor(this.kind, paste),
      pastedAt: performance.now(),
      redrawMs: dueTurn.isWarm ? 0 : 2 * (kind.submit.settleMs ?? 0),
    };
    if (message.noEnter) typing.wrote(Buffer.from(paste));
    else typing.draft = undefined;
    const deadline = plan.pastedAt + plan.patienceMs;
    let retract: (() => void) | undefined;
    return lookout.run<SubmitState, Outcome>(
      { state: { phase: 'pasted', deadline, enters: 0 }, wakeAt: deadline },
      (state, sight) => advanceSubmit(plan, state, sight),
      (bytes) => {
        retract?.();
        retract = agent.turns.submit(text, message.id);
        this.write(bytes, retract);
        dueTurn.submitted(text);
      },
    );
  }

  /** Stops the running turn. Gives the prompt, if the agent has put it back in an empty composer. */
  async interrupt(): Promise<string | undefined> {
    const { agent, lookout } = this.hands;
    const wasEmpty = this.sight.reading.composer === 'empty';
    const stopped = await this.press(this.kind.submit.interrupt, (it) => it.activity === 'idle');
    if (!stopped || !wasEmpty || !this.kind.isAgent) return undefined;
    const until = performance.now() + PROMPT_RETURN_MS;
    while (this.sight.reading.draft === null && this.sight.now < until && !this.sight.exit) {
      await lookout.changeOr(until);
      this.sight = await lookout.look();
    }
    return agent.source ? (this.sight.reading.draft ?? undefined) : undefined;
  }

  /** Looks again, and says whether the line still holds the same draft and can be cleared. */
  async isUnchanged(): Promise<boolean> {
    const { draft } = this.sight.reading;
    this.sight = await this.hands.lookout.look();
    const { kind, reading } = this.sight;
    return kind.name === this.kind.name && reading.activity === 'idle' && reading.draft === draft;
  }

  clear(): Promise<boolean> {
    const isFree = ({ composer, activity }: Reading) => composer === 'empty' && activity === 'idle';
    return this.press(this.kind.submit.clear, isFree);
  }

  private press(presses: Presses, isDone: (reading: Reading) => boolean): Promise<boolean> {
    const { agent, lookout } = this.hands;
    const bytes = encodeKey(parseKeyName(presses.key) ?? key(presses.key), agent.screen.modes);
    const { now, outputs } = this.sight;
    const plan = {
      ...presses,
      kind: this.kind.name,
      bytes,
      isDone,
      deadline: now + patienceFor(this.kind, bytes),
    };
    this.write(bytes);
    return lookout.run(
      { state: { count: 1, at: now, outputs }, wakeAt: plan.deadline },
      (state, sight) => advancePress(plan, state, (this.sight = sight)),
      (again) => this.write(again),
    );
  }

  /** A write that fails may still have landed, so only the screen says what came of it. */
  private write(bytes: string, onFailure = () => {}): void {
    this.hands.agent.write(Buffer.from(bytes)).catch(onFailure);
  }
}

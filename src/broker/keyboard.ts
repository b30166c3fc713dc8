import { holdsKeys } from '../agent/borrowed';
import type { AgentEvent } from '../agent/events';
import type { AgentState } from '../agent/state';
import { AgentsError } from '../protocol/errors';
import { MAX_PENDING_INPUT_BYTES } from '../protocol/limits';
import { now } from '../system/clock';
import { key } from '../terminal/input/events';
import { encodeKey, parseKeyName } from '../terminal/input/key-names';
import type { Screen } from '../terminal/screen';
import { isPassive, KeyDecoder } from './key-decoder';
import type { Source } from './source';

/** The agent that a person types at. */
export interface TypedAt {
  readonly state: AgentState;
  readonly screen: Screen;
  readonly source?: Source;
  readonly reader: { stir(): void };
  write(bytes: Uint8Array): Promise<void>;
  dispatch(event: AgentEvent): void;
  emit(event: 'keys', bytes: Buffer): unknown;
}

/** A person's input on its way to a program. Each method rejects, with the reason, if it reaches nobody. */
export class Keyboard {
  private readonly decoder = new KeyDecoder();

  constructor(private readonly agent: TypedAt) {}

  /** While a message has the input line, the keys wait in the agent's state. */
  async type(bytes: Buffer): Promise<void> {
    const { agent } = this;
    if (isPassive(bytes)) return agent.write(bytes);
    if (!holdsKeys(agent.state, now())) return this.typeNow(bytes);
    if ((agent.state.borrowed?.size ?? 0) + bytes.length > MAX_PENDING_INPUT_BYTES) {
      throw new AgentsError('limit', 'too many keys are waiting for a message');
    }
    this.follow(bytes, false);
  }

  /** For a person who has seen what the key goes to, so it does not wait for a message. */
  async press(name: string): Promise<void> {
    return this.typeNow(Buffer.from(this.encode(name)));
  }

  /** A key by tmux's name, as the program has asked to get it. */
  encode(name: string): string {
    return encodeKey(parseKeyName(name) ?? key(name), this.agent.screen.modes);
  }

  /** The key is written first, so that following it never delays it. */
  private typeNow(bytes: Buffer): Promise<void> {
    const { agent } = this;
    if (!agent.source) return agent.write(bytes);
    const { refusal } = agent.source.condition;
    if (refusal) throw new AgentsError('conflict', refusal);
    agent.emit('keys', bytes);
    const written = agent.write(bytes);
    agent.reader.stir();
    this.follow(bytes, true);
    return written;
  }

  private follow(bytes: Buffer, isWritten: boolean): void {
    const { decoder } = this;
    const strokes = decoder.push(bytes, now(), !isWritten);
    this.agent.dispatch({
      type: 'keys',
      strokes,
      unfinishedUntil: decoder.unfinishedUntil,
      isWritten,
    });
  }
}

import { initialState } from '../../src/agent/state';
import { step } from '../../src/agent/step';
import { holdsKeys } from '../../src/agent/borrowed';
import { KeyDecoder } from '../../src/broker/key-decoder';
import { kindNamed } from '../../src/kinds';

export const seen = (composer, activity = 'idle', draft = null, draftComplete = true) => ({
  ...{ composer, activity, draft, draftComplete },
  reason: 'as drawn',
});
export const drafted = (text, complete = true) => seen('draft', 'idle', text, complete);

/** One agent's state, stepped by hand. It starts at rest, long after its program has. */
export class Driver {
  now = 1e12;
  effects = [];
  state;
  private kind;
  private decoder = new KeyDecoder();

  constructor(kindName, reading = seen('empty')) {
    const { name, isAgent, submit } = kindNamed(kindName, {});
    this.kind = { name, isAgent, submit };
    const start = { address: 'a', instance: 'i', process: 'running', look: this.look(reading) };
    this.state = initialState(start, { answer: null }, this.now);
    this.show(reading);
    this.now += 60_000;
  }

  dispatch(event) {
    const { state, effects } = step(this.state, event, ++this.now);
    this.state = state;
    this.effects.push(...effects);
    return effects;
  }

  show(reading, afterMs = 0) {
    this.now += afterMs;
    return this.dispatch({ type: 'look', look: this.look(reading), isFresh: true });
  }

  type(keys) {
    const isWritten = !holdsKeys(this.state, this.now);
    const strokes = this.decoder.push(Buffer.from(keys), this.now, !isWritten);
    return this.dispatch({
      type: 'keys',
      strokes,
      unfinishedUntil: this.decoder.unfinishedUntil,
      isWritten,
    });
  }

  /** Takes a message as far as its first write. */
  send(text, manner = {}) {
    const message = { id: 'm', from: null, kind: this.kind.name, raw: true, ...manner };
    this.dispatch({ type: 'queue', queue: [message], escalateAfterMs: 60_000 });
    this.dispatch({ type: 'stored', text });
    this.show(this.state.look.reading);
  }

  announced(type) {
    return this.effects.flatMap(({ happening }) => (happening?.type === type ? [happening] : []));
  }

  private look(reading) {
    const terminal = { pid: 1, pasteOnAt: 0, bracketedPaste: true, size: { cols: 80, rows: 24 } };
    return {
      ...terminal,
      kind: this.kind,
      reading,
      drawnAt: this.now + 0.5,
      statesActivity: false,
    };
  }
}

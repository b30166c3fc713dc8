import { InputDecoder } from '../../terminal/input/decoder';
import { isFunctional, textOf, type InputEvent } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { MAX_FOLLOWED_KEYS } from '../keystrokes';

/** One thing that a person does to an input line. A key has tmux's name. */
export type Stroke =
  { type: 'text'; text: string; pasted: boolean } | { type: 'key'; name: string };

const NEWLINE_KEYS = new Set(['C-j', 'M-Enter', 'S-Enter']);

/** Undefined for what a terminal sends while the person does nothing but look. */
function strokeOf(event: InputEvent, isAgent: boolean): Stroke | undefined {
  switch (event.type) {
    case 'focus':
    case 'reply':
      return undefined;
    case 'mouse':
      if (event.action === 'move') return undefined;
      return { type: 'key', name: event.button < 64 ? 'Click' : 'Wheel' };
    case 'paste':
      return { type: 'text', text: Buffer.from(event.bytes).toString(), pasted: true };
    case 'byte':
    case 'paste-refused':
      return { type: 'key', name: 'Unknown' };
    case 'key': {
      if (event.action === 'release' || isFunctional(event)) return undefined;
      const name = keyName(event);
      const text = isAgent && NEWLINE_KEYS.has(name) ? '\n' : textOf(event);
      if (text !== undefined) return { type: 'text', text, pasted: false };
      return { type: 'key', name: name === 'C-j' ? 'Enter' : name };
    }
  }
}

/** Turns the bytes that are written to a program back into what the person did. */
export class StrokeDecoder {
  private readonly decoder = new InputDecoder(MAX_FOLLOWED_KEYS);
  /** Until then the rest of a paste or a sequence may come, and nothing may be put inside it. */
  unfinishedUntil = -Infinity;

  push(bytes: Buffer, isAgent: boolean, now: number): Stroke[] {
    const { decoder } = this;
    const stale = now >= this.unfinishedUntil ? decoder.expire() : [];
    const events = stale.concat(decoder.push(bytes));
    if (bytes.length < 8 && bytes.at(-1) === 0x1b) events.push(...decoder.expire());
    this.unfinishedUntil = now + (decoder.patienceMs ?? -Infinity);

    const strokes: Stroke[] = [];
    for (const event of events) {
      const [last, next] = [strokes.at(-1), strokeOf(event, isAgent)];
      if (last?.type === 'text' && next?.type === 'text' && !last.pasted && !next.pasted) {
        last.text += next.text;
      } else if (next) strokes.push(next);
    }
    return strokes;
  }
}

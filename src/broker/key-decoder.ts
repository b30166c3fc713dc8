// The one place where the broker turns a person's bytes back into what the person did.
import type { Stroke } from '../agent/state';
import { InputDecoder } from '../terminal/input/decoder';
import { isFunctional, textOf, type InputEvent } from '../terminal/input/events';
import { keyName } from '../terminal/input/key-names';

/** A paste without brackets is millions of keys, and following each would stall every pane. */
const MAX_FOLLOWED_KEYS = 16_384;
/** Focus reports, and SGR mouse motion with or without modifiers but with no button held. */
const PASSIVE = /^(?:\x1b\[[IO]|\x1b\[<(?:35|39|43|47|51|55|59|63);\d+;\d+M)+$/;
/** Reports are sent as they happen, so anything longer is a paste. */
const MAX_REPORTS_BYTES = 4096;

/** Whether the input is only what a terminal sends while the person does nothing but look. */
export function isPassive(input: Buffer): boolean {
  return (
    input[0] === 0x1b && input.length <= MAX_REPORTS_BYTES && PASSIVE.test(input.toString('latin1'))
  );
}

function strokeOf(event: InputEvent, bytes: string): Stroke {
  switch (event.type) {
    case 'focus':
    case 'reply':
      return { type: 'passive', bytes };
    case 'mouse':
      if (event.action === 'move') return { type: 'passive', bytes };
      return { type: 'key', name: event.button < 64 ? 'Click' : 'Wheel', bytes };
    case 'paste':
      return { type: 'text', text: Buffer.from(event.bytes).toString(), pasted: true, bytes };
    case 'byte':
    case 'paste-refused':
      return { type: 'key', name: 'Unknown', bytes };
    case 'key': {
      if (event.action === 'release' || isFunctional(event)) return { type: 'passive', bytes };
      const text = textOf(event);
      if (text !== undefined) return { type: 'text', text, pasted: false, bytes };
      return { type: 'key', name: keyName(event), bytes };
    }
  }
}

export class KeyDecoder {
  private readonly decoder = new InputDecoder(MAX_FOLLOWED_KEYS);
  /** Until then the rest of a paste or a sequence may come. */
  unfinishedUntil = 0;

  /** With `keepsBytes`, the bytes of the strokes add up to the input, so that they can be written later. */
  push(input: Buffer, now: number, keepsBytes: boolean): Stroke[] {
    const { decoder } = this;
    const strokes: Stroke[] = [];
    let at = 0;
    const bytesUpTo = (end: number) =>
      keepsBytes ? input.toString('latin1', at, (at = Math.max(at, end))) : '';
    const add = (events: InputEvent[], length: number) => {
      for (const [index, event] of events.entries()) {
        const next = strokeOf(event, bytesUpTo(length - (decoder.bytesAfter[index] ?? 0)));
        const last = strokes.at(-1);
        if (last?.type === 'text' && next.type === 'text' && !last.pasted && !next.pasted) {
          last.text += next.text;
          last.bytes += next.bytes;
        } else strokes.push(next);
      }
    };
    if (now >= this.unfinishedUntil && decoder.patienceMs) add(decoder.expire(), 0);
    add(decoder.push(input), input.length);
    // Left pending, Esc would turn the next Enter into Alt+Enter.
    if (decoder.endsInEscape) add(decoder.expire(), input.length);
    const rest = bytesUpTo(input.length);
    if (rest) strokes.push({ type: 'passive', bytes: rest });
    this.unfinishedUntil = decoder.patienceMs ? now + decoder.patienceMs : 0;
    return strokes;
  }
}

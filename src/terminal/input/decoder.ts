import type { InputEvent } from './events';
import { PASTE_END, PASTE_START, Paste } from './paste';
import { scan } from './scan';

/** Short enough that Esc feels immediate. A terminal writes a sequence in one piece. */
const ESCAPE_MS = 20;
/** An opening such as `ESC [` may also be Alt and a key, which nobody presses in a hurry. */
const OPENING_MS = 400;
/** Anything longer is no key, so its tail is worth the wait even on a link that stalls. */
const TAIL_MS = 10_000;
const LAST_KEYS_BYTES = 64;

/** Turns a terminal's bytes into events, the same ones wherever the reads split them. */
export class InputDecoder {
  /** One byte in each character. */
  private pending = '';
  private paste: Paste | undefined;
  private escapeExpired = false;
  /** For each event of the latest `push` or `expire`, how many of the bytes so far came after it. */
  bytesAfter: number[] = [];

  /** Past `maxEvents` in one push, all but the last few keys become one `byte` event. */
  constructor(private readonly maxEvents = Infinity) {}

  push(bytes: Buffer): InputEvent[] {
    const input = bytes.toString('latin1');
    // A link that stalls right after a mouse report's first byte must not type the rest.
    if (this.escapeExpired && /^\[<\d/.test(input)) this.pending = '\x1b';
    this.escapeExpired = false;
    this.pending += input;
    return this.take(false);
  }

  /** How long to wait for more before calling `expire`. Undefined if nothing is unfinished. */
  get patienceMs(): number | undefined {
    if (this.paste) return TAIL_MS;
    if (!this.pending) return undefined;
    if (/^\x1b\x1b?([OP]\d?)?$/.test(this.pending)) return ESCAPE_MS;
    return /^\x1b\x1b?(\[?\[|\])$/.test(this.pending) ? OPENING_MS : TAIL_MS;
  }

  /** Nothing is unfinished but Esc, which may be the key or the start of a sequence. */
  get endsInEscape(): boolean {
    return !this.paste && /^\x1b+$/.test(this.pending);
  }

  /** Gives up on the rest of whatever is unfinished. */
  expire(): InputEvent[] {
    this.escapeExpired = !this.paste && /^\x1b\x1b?$/.test(this.pending);
    if (this.paste) this.pending += PASTE_END;
    else this.pending = this.pending.replace(/^(\x1b?)\x1b[[\]].+/s, '$1');
    return this.take(true);
  }

  private take(last: boolean): InputEvent[] {
    const events: InputEvent[] = [];
    const input = this.pending;
    const bytesAfter: number[] = (this.bytesAfter = []);
    let at = 0;
    while (at < input.length) {
      if (this.paste) {
        const end = input.indexOf(PASTE_END, at);
        // The last few bytes may be the beginning of the end marker.
        const upTo = end < 0 ? Math.max(at, input.length - PASTE_END.length + 1) : end;
        events.push(...this.paste.add(input.slice(at, upTo)));
        at = upTo;
        if (end < 0) break;
        events.push(...this.paste.end());
        this.paste = undefined;
        at += PASTE_END.length;
      } else if (input.startsWith(PASTE_START, at)) {
        this.paste = new Paste();
        at += PASTE_START.length;
      } else if (events.length >= this.maxEvents && at < input.length - LAST_KEYS_BYTES) {
        events.push({ type: 'byte', value: input.charCodeAt(at) });
        at = input.length - LAST_KEYS_BYTES;
      } else {
        const scanned = scan(input, at, last);
        if (!scanned) break;
        events.push(scanned.event);
        at += scanned.length;
      }
      while (bytesAfter.length < events.length) bytesAfter.push(input.length - at);
    }
    this.pending = input.slice(at);
    return events;
  }
}

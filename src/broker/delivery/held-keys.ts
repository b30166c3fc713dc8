import { AgentsError } from '../../protocol/errors';
import { INPUT_OVERHEAD_BYTES, MAX_PENDING_INPUT_BYTES } from '../../protocol/limits';
import { PASTE_END, PASTE_START } from '../../terminal/input/paste';

/** In the legacy and the kitty encoding, but not Alt+Enter. */
const ENTER = /(?<!\x1b)\r|\x1b\[13(?:;1)?u/;
const MARKS = new RegExp(`(\\x1b\\[20[01]~|${ENTER.source})`);

export const hasEnter = (bytes: Buffer) => ENTER.test(bytes.toString('latin1'));

export interface Piece {
  bytes: Buffer;
  at: number;
  /** What it does shows only later, and may be a dialog: an Enter, or a lone Esc. */
  acts?: 'enter' | 'escape';
}

/** The keys that wait for a delivery to end, with each Enter as a piece of its own. */
export class HeldKeys {
  private readonly pieces: Piece[] = [];
  private size = 0;
  private inPaste = false;

  get next(): Piece | undefined {
    return this.pieces[0];
  }

  add(bytes: Buffer, at: number): void {
    const parts = bytes.toString('latin1').split(MARKS).filter(Boolean);
    const size = this.size + bytes.length + INPUT_OVERHEAD_BYTES;
    if (size > MAX_PENDING_INPUT_BYTES) {
      throw new AgentsError('limit', 'too many keys are waiting for a message');
    }
    this.size = size;
    let text = '';
    const keep = (part: string, acts?: Piece['acts']) => {
      if (part) this.pieces.push({ bytes: Buffer.from(part, 'latin1'), at, acts });
    };
    for (const part of parts) {
      if (part === PASTE_START || part === PASTE_END) this.inPaste = part === PASTE_START;
      else if (!this.inPaste && ENTER.test(part)) {
        keep(text);
        keep(part, 'enter');
        text = '';
        continue;
      }
      text += part;
    }
    keep(text, !this.inPaste && text.endsWith('\x1b') ? 'escape' : undefined);
  }

  /** One piece that acts, or else all that come before the next such piece. */
  take(all: boolean): Piece[] {
    const stop = all ? -1 : this.pieces.findIndex(({ acts }) => acts);
    return this.pieces.splice(0, stop < 0 ? Infinity : Math.max(stop, 1));
  }
}

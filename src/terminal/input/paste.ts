import { MAX_PASTE_BYTES } from '../../protocol/limits';
import type { InputEvent } from './events';

export const PASTE_START = '\x1b[200~';
export const PASTE_END = '\x1b[201~';

/** A bracketed paste on its way in. Past the limit it is refused at once, and the rest skipped. */
export class Paste {
  private parts: string[] = [];
  private length = 0;

  /** `bytes` holds one byte in each character. */
  add(bytes: string): InputEvent[] {
    if (this.refused) return [];
    this.length += bytes.length;
    this.parts.push(bytes);
    if (!this.refused) return [];
    this.parts = [];
    return [{ type: 'paste-refused' }];
  }

  end(): InputEvent[] {
    return this.refused
      ? []
      : [{ type: 'paste', bytes: Buffer.from(this.parts.join(''), 'latin1') }];
  }

  private get refused(): boolean {
    return this.length > MAX_PASTE_BYTES;
  }
}

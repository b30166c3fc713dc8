/** Holds the drawing of one prompt, colours and all. */
const TAIL_BYTES = 2048;
const PASTE_ON = '\x1b[?2004h';
const PASTE_OFF = '\x1b[?2004l';
/** Before a primary prompt, zsh and fish pad the row with spaces to get past unfinished output. */
const PADDING = / {4}\r[^\r\n]{0,3} \r/;
/** How zsh starts to draw a prompt, also when a theme has it drawn again after `git status`. */
const ZSH_DRAWING = '\x1b[24m\x1b[J';

/** IPython's editor turns wrapping off to draw, and like zsh erases a space by stepping over it. */
const ERASURE = /\x1b\[(\d*[JKPX]|\?7l)| \x08/;

/** What the latest output says about the line editor that wrote it. */
export class EditorSigns {
  private tail = '';
  private last = '';
  private isZsh = false;

  add(bytes: Uint8Array): void {
    this.last = Buffer.from(bytes.subarray(-TAIL_BYTES)).toString('latin1');
    this.tail = (this.tail + this.last).slice(-TAIL_BYTES);
    this.isZsh = this.justRedrawn || (this.isZsh && !this.last.includes(PASTE_OFF));
  }

  /** The last write made room for a new prompt, as fish does after Ctrl+C with no change of mode. */
  get justPadded(): boolean {
    return PADDING.test(this.last);
  }

  get justRedrawn(): boolean {
    return this.last.includes(ZSH_DRAWING);
  }

  /** zsh erases by writing spaces, so it erases a space by only stepping back over it. */
  get mayHaveErased(): boolean {
    return this.isZsh || ERASURE.test(this.last);
  }

  /** Room was made for a primary prompt since the last command was entered. */
  get padded(): boolean {
    return PADDING.test(this.sinceEntry());
  }

  /** zsh draws its prompt and only then turns on bracketed paste. The others do it the other way round. */
  get drewBeforeOpening(): boolean {
    const recent = this.sinceEntry();
    return recent.slice(0, Math.max(0, recent.lastIndexOf(PASTE_ON))).includes(ZSH_DRAWING);
  }

  private sinceEntry(): string {
    return this.tail.slice(this.tail.lastIndexOf(PASTE_OFF) + 1);
  }
}

import { leadToCursor } from '../../kinds/shell/line';
import type { Screen } from '../../terminal/screen';
import type { Seen } from '../reading/agent-reader';

/** One ending and nothing before it that could be another, so no draft can be part of it. A bare `> ` continues a command. */
const PLAIN_PROMPT = /^(?!\s*> $)[^$#%>❯]*[$#%>❯]+ $/;
/** On or off: a line editor has begun a line, or has ended one. */
const PASTE_MODE = '\x1b[?2004';

/** What cannot be told about an input line that a snapshot has drawn, until its program draws it again. */
export class SnapshotDoubt {
  /** The cursor's row, as the last snapshot drew it. */
  private row?: string;
  /** The snapshot may have drawn a draft that passes for a prompt, such as `$ make > `. */
  private promptIsGuessed = false;
  /** The last prompt that a shell was seen to draw. */
  private prompt?: string;
  private doubted = false;

  constructor(private readonly screen: Screen) {}

  /** Call after a snapshot has been drawn. */
  repainted(): void {
    const { screen } = this;
    const { text } = leadToCursor(screen);
    // A snapshot does not mark wrapped rows, so a full row above could be the start of the line.
    const above = screen.cursor.y > 0 ? screen.writtenCols(screen.cursor.y - 1) : 0;
    const isPlain = PLAIN_PROMPT.test(text) && above < screen.size.cols - 1;
    this.row = screen.rowText(screen.cursor.y);
    this.promptIsGuessed = text !== '' && text !== this.prompt && !isPlain;
  }

  /** Call before the program's own output is drawn. */
  writing(bytes: Buffer): void {
    if (!this.promptIsGuessed) return;
    const isNewLine =
      bytes.includes(PASTE_MODE) || (!this.screen.modes.bracketedPaste && bytes.includes('\n'));
    this.promptIsGuessed = !isNewLine;
  }

  /** Call with each new reading. Says whether it has begun a doubt, or ended one. */
  saw(seen: Seen): boolean {
    const { kind, reading } = seen;
    if (!kind.isAgent && reading.composer === 'empty' && !this.promptIsGuessed)
      this.prompt = leadToCursor(this.screen).text;
    const before = this.doubted;
    this.doubted = this.doubtsPrompt(seen) || this.mayBeHint(seen);
    return this.doubted !== before;
  }

  /** Whether what reads as a shell's empty prompt may be a draft. */
  doubtsPrompt({ kind, reading }: Seen): boolean {
    return !kind.isAgent && reading.composer === 'empty' && this.promptIsGuessed;
  }

  /** For a snapshot that loses dimness. Ghost text starts at the caret. */
  mayBeHint({ kind, reading }: Seen): boolean {
    const { screen } = this;
    const { x, y } = screen.cursor;
    if (!kind.isAgent || reading.composer !== 'draft' || this.row !== screen.rowText(y))
      return false;
    return screen.cell(x, y).chars.trim() !== '';
  }
}

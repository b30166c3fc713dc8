import { leadToCursor } from '../../../kinds/shell/line';
import type { Screen } from '../../../terminal/screen';
import type { Seen } from '../../reading/agent-reader';

/** One ending and nothing before it that could be another, so no draft can be part of it. A bare `> ` continues a command. */
const PLAIN_PROMPT = /^(?!\s*> $)[^$#%>❯]*[$#%>❯]+ $/;
const PASTE_OFF = '\x1b[?2004l';

/** What cannot be told about an input line that a snapshot has drawn, until its program draws it again. */
export class SnapshotDoubt {
  /** The cursor's row, as the last snapshot drew it. */
  private row?: string;
  /** The snapshot may have drawn a draft that passes for a prompt, such as `$ make > `. */
  private promptIsGuessed = false;
  /** The last prompt that a shell was seen to draw. */
  private prompt?: string;

  constructor(private readonly screen: Screen) {}

  /** Call after a snapshot has been drawn. */
  repainted(): void {
    const { screen } = this;
    const { text } = leadToCursor(screen);
    // A snapshot does not mark wrapped rows, so a full row above could be the start of the line.
    const above = screen.cursor.y > 0 ? screen.writtenCols(screen.cursor.y - 1) : 0;
    const isPlain = PLAIN_PROMPT.test(text) && above < screen.size.cols - 1;
    this.row = screen.rowText(screen.cursor.y);
    this.promptIsGuessed = text !== this.prompt && !isPlain;
  }

  /** Call before the program's own output is drawn. */
  writing(bytes: Buffer): void {
    if (!this.promptIsGuessed) return;
    this.promptIsGuessed = !bytes.includes(this.screen.modes.bracketedPaste ? PASTE_OFF : '\n');
  }

  /** Call with each new reading. */
  saw({ kind, reading }: Seen): void {
    if (kind.isAgent || reading.composer !== 'empty' || this.promptIsGuessed) return;
    this.prompt = leadToCursor(this.screen).text;
  }

  about(seen: Seen): string | undefined {
    if (!seen.kind.isAgent && seen.reading.composer === 'empty' && this.promptIsGuessed)
      return "Relay's snapshot does not show where the prompt ends: press Enter there";
    if (this.mayBeHint(seen))
      return "Relay's snapshot cannot tell a draft from a dim hint: type a key there and erase it";
    return undefined;
  }

  /** Ghost text starts at the caret. */
  mayBeHint({ kind, reading }: Seen): boolean {
    const { screen } = this;
    const { x, y } = screen.cursor;
    if (!kind.isAgent || reading.composer !== 'draft' || this.row !== screen.rowText(y))
      return false;
    return screen.cell(x, y).chars.trim() !== '';
  }
}

import type { Screen } from '../../terminal/screen';
import { textAt, textBetween } from '../read/rows';

const PROMPT = /^[❯>]\u00a0/;
/** The footer offers these only while nothing at all is typed, and not with every set-up. */
export const EMPTY_HINT = /[?←↓] (for|to)\b|esc to\b/;

/** The rows under the composer's lower rule, without what stands at their right edge. */
export function footerBelow(screen: Screen, lastRow: number): string {
  return textBetween(screen, lastRow + 2, lastRow + 5).replace(/(?<=\S) {3,}.*/g, '');
}

/**
 * Claude Code draws a draft of spaces, with the caret before them, exactly like an empty prompt.
 * But if typing them took the hints out of the footer, they are there until the footer changes.
 */
export class ClaudeSpaces {
  private hinted = false;
  private typed: { count: number; footer: string } | null = null;

  constructor(private readonly screen: Screen) {}

  get count(): number {
    return this.typed?.count ?? 0;
  }

  wrote(): void {
    const { screen } = this;
    const { x, y } = screen.cursor;
    if (x < 2 || screen.modes.synchronized) return;
    const row = screen.rowText(y);
    if (!PROMPT.test(row) || !textAt(screen, y + 1).startsWith('─')) return;
    const footer = footerBelow(screen, y);
    if (EMPTY_HINT.test(footer)) {
      this.hinted = true;
      this.typed = null;
    } else if (row.length > 2) {
      this.typed = null;
    } else if (x > 2) {
      this.typed = this.hinted ? { count: x - 2, footer } : null;
    } else if (footer !== this.typed?.footer) {
      this.hinted = false;
      this.typed = null;
    }
  }
}

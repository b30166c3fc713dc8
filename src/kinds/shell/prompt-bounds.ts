import type { Screen } from '../../terminal/screen';
import { leadToCursor, type Lead } from './line';
import { stands } from './prompt';

/** Shell integration, as most terminals and as VS Code number it. */
export const PROMPT_MARKS = [133, 633];

/** The prompt that the cursor's line seems to start with, or is known to be. */
export interface Candidate extends Lead {
  /** Output without a final newline, on the same line before it. */
  output: string;
  /** False if keys typed ahead may be at the end of `text`. */
  exact: boolean;
}

/** Where the shell itself has shown a prompt to start and to end. */
export class PromptBounds {
  /** What led up to the cursor when bracketed paste came on, and at the mark that ends a prompt. */
  private opened: Lead | null = null;
  private marked: Lead | null = null;
  private secondary = false;

  constructor(private readonly screen: Screen) {}

  /** What leads up to the cursor, from no further back than the start of the prompt. */
  lead(): Lead {
    return leadToCursor(this.screen, this.opened?.row);
  }

  open(): void {
    const { screen } = this;
    const { x, y } = screen.cursor;
    // A shell that pads its way past unfinished output leaves the new row marked as wrapped.
    this.opened = leadToCursor(screen, x === 0 ? screen.topRow + y : undefined);
    this.marked = null;
  }

  get isOpen(): boolean {
    return this.opened !== null;
  }

  forget(): void {
    this.opened = this.marked = null;
  }

  /** Whether the mark ends a new prompt. A secondary one is within a draft, if there is one. */
  mark(data: string, inDraft: boolean): boolean {
    if (/^[AP]/.test(data)) this.secondary = /;k=[sc]/.test(data);
    if (!data.startsWith('B') || (this.secondary && inDraft)) return false;
    this.marked = this.lead();
    return true;
  }

  /** `drawnFirst`: the prompt was drawn before bracketed paste came on. */
  candidate(lead: Lead, drawnFirst: boolean): Candidate {
    const { screen, opened, marked } = this;
    if (drawnFirst && opened?.text) return { ...opened, output: '', exact: true };
    const exact =
      marked !== null &&
      (marked.row === lead.row ||
        (screen.modes.bracketedPaste && stands(screen, { row: marked.row, lead: marked.text })));
    const { row, text } = exact ? marked : lead;
    const output = opened?.row === row && text.startsWith(opened.text) ? opened.text : '';
    return { row, output, text: text.slice(output.length), exact };
  }
}

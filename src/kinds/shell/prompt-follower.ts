import type { Screen } from '../../terminal/screen';
import { findRow } from '../read/rows';
import type { EditorSigns } from './editor-signs';
import type { KnownPrompts } from './known-prompts';
import type { Lead } from './line';
import { stands, type Prompt } from './prompt';
import { endingOf } from './prompt-shape';
import { hasMoved, inOtherMode, restyled } from './redraw';

/** Keeps hold of a prompt that has been found, while keys are typed and it is drawn again. */
export class PromptFollower {
  /** What led up to the cursor from the end of the prompt, when it was last in that line. */
  private typed = '';
  /** At most how many more prompts will come for lines that were entered at once. */
  private owed = 0;
  /** The shell is drawing its line again, on whatever row it takes to be the right one. */
  private adrift = false;

  constructor(
    private readonly screen: Screen,
    private readonly known: KnownPrompts,
    private readonly signs: EditorSigns,
  ) {}

  /** The prompt after a write. `left` if its line was entered, null if it has to be found afresh. */
  follow(prompt: Prompt, lead: Lead): Prompt | 'left' | null {
    if (this.wasHalfDrawn(prompt, lead)) return null;
    return this.screen.modes.bracketedPaste
      ? this.inEditor(prompt, lead)
      : this.inLine(inOtherMode(prompt, lead) ?? prompt, lead);
  }

  /** Call last after each write, with the prompt that stands then. */
  note(prompt: Prompt, lead: Lead): void {
    const { screen, signs } = this;
    const typed = lead.text.slice(prompt.lead.length);
    if (lead.row === prompt.row && lead.text.startsWith(prompt.lead)) {
      this.typed = typed;
      this.adrift = false;
    }
    prompt.depth = Math.max(prompt.depth, screen.topRow + screen.cursor.y - prompt.row);
    if (lead.row !== prompt.row || typed.trim() !== '') prompt.spaces = 0;
    else prompt.spaces = Math.max(typed.length, signs.mayHaveErased ? 0 : prompt.spaces);
  }

  /** Rewrapping has renumbered the rows. */
  afterResize(prompt: Prompt): Prompt {
    const { screen } = this;
    const at = (y: number) => ({ ...prompt, row: screen.topRow + y });
    const y = findRow(screen, screen.cursor.y, -1, (_, row) => stands(screen, at(row)));
    this.adrift = true;
    return y === undefined ? prompt : at(y);
  }

  /** A shell without a line editor answers several lines with prompts in a row: `> > $ `. */
  startOfLast({ text }: Lead): number {
    return this.screen.modes.bracketedPaste ? 0 : this.known.lastOfRow(text, this.owed);
  }

  /** With no prompt to compare it to, the first one may be known only by its second piece. */
  private wasHalfDrawn(prompt: Prompt, { text }: Lead): boolean {
    if (prompt.role !== 'output' || this.known.any() || this.typed !== '') return false;
    // A key adds one character.
    return !prompt.lead.endsWith(' ') && text.length > prompt.lead.length + 1;
  }

  /** Without bracketed paste, a prompt lasts as long as the cursor stays in its line. */
  private inLine(prompt: Prompt, lead: Lead): Prompt | 'left' | null {
    const { screen } = this;
    const y = prompt.row - screen.topRow;
    let start = screen.cursor.y;
    while (start > y && start >= 0 && screen.isWrapped(start)) start--;
    const stays = start < 0 ? prompt.role === 'primary' : start === y && stands(screen, prompt);
    if (!stays) {
      if (prompt.role !== 'output') this.owed = Math.max(this.owed - 1, screen.cursor.y - y);
      return 'left';
    }
    if (prompt.role === 'output' && this.known.follows(lead.text)) return null;
    const another = this.typed === '' && lead.text !== prompt.lead && this.startOfLast(lead) > 0;
    return another ? null : prompt;
  }

  private inEditor(prompt: Prompt, lead: Lead): Prompt | null {
    const { screen, known, signs, typed } = this;
    this.adrift ||= signs.justRedrawn;
    const themed = signs.justRedrawn && restyled(prompt, lead, typed);
    if (themed) return themed;
    if (!lead.text.startsWith(prompt.lead)) return this.drawnOver(prompt, lead);
    const whole = known.startOf(lead.text, true) ?? '';
    const cameInPieces = whole.length > prompt.lead.length;
    if (cameInPieces && (prompt.role !== 'primary' || (typed === '' && whole === lead.text))) {
      return null;
    }
    return this.adrift || hasMoved(screen, prompt, lead) ? { ...prompt, row: lead.row } : prompt;
  }

  /** The cursor's line doesn't start with the prompt. It may be a later line of the draft. */
  private drawnOver(prompt: Prompt, lead: Lead): Prompt | null {
    if (prompt.role === 'output') return null;
    // What seemed to ask may have been the upper line of a prompt.
    if (prompt.role === 'question' && lead.row > prompt.row) return null;
    // A search replaces the prompt too, but then puts it back.
    const alike = this.known.cut(lead.text, true) ?? (this.typed === '' && endingOf(lead.text));
    const changed = Boolean(alike) && !stands(this.screen, prompt);
    return inOtherMode(prompt, lead) ?? (changed ? null : prompt);
  }
}

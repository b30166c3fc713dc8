import type { Screen } from '../../../terminal/screen';
import { findRow } from '../rows';
import { EditorSigns } from './editor-signs';
import { KnownPrompts } from './known-prompts';
import type { Lead } from './line';
import { stands, type Prompt } from './prompt';
import { PROMPT_MARKS, PromptBounds } from './prompt-bounds';
import { couldBePrompt, endingOf } from './prompt-shape';
import { hasMoved, inOtherMode } from './redraw';
import { typedText } from './typed-text';

const BRACKETED_PASTE = 2004;
const STATUS_REPORT = 7501;

interface Paused {
  prompt: Prompt | null;
  bounds: PromptBounds;
  entered: string;
  x: number;
  row: number;
}

/**
 * Finds where a shell's prompt ends, which the screen alone doesn't show: a draft can end in `$ `
 * too. A prompt is what leads up to the cursor when output first rests after a line editor starts.
 */
export class PromptTracker {
  prompt: Prompt | null = null;
  readonly known = new KnownPrompts();
  /** Whether a program has reported its state through OSC 7501 since the last prompt. */
  reported = false;
  private readonly signs = new EditorSigns();
  private bounds: PromptBounds;
  /** The command that was entered last. */
  private entered = '';
  /** How things stood when bracketed paste went off. fish 4 turns it off for any key with a binding. */
  private paused: Paused | null = null;
  /** The prompt that a mark has just replaced, within one command line. */
  private replaced: Prompt | null = null;
  /** What led up to the cursor from the end of the prompt, after the last write. */
  private typed: string | null = null;
  /** At most how many more prompts will come for lines that were entered at once. */
  private owed = 0;
  /** Room has been made for a primary prompt, which is not drawn yet. */
  private awaited = false;
  /** The shell is drawing its line again, on whatever row it takes to be the right one. */
  private adrift = false;

  constructor(private readonly screen: Screen) {
    this.bounds = new PromptBounds(screen);
    screen.on('mode', (mode, set) => {
      if (mode === BRACKETED_PASTE) this[set ? 'editorOpened' : 'editorClosed']();
    });
    screen.on('osc', (id, data) => {
      this.reported ||= id === STATUS_REPORT;
      if (!PROMPT_MARKS.includes(id)) return;
      if (!this.bounds.mark(data, (this.prompt ?? this.replaced) !== null)) return;
      this.replaced = this.prompt ?? this.replaced;
      this.prompt = null;
    });
  }

  wrote(bytes: Uint8Array): void {
    const { screen, signs } = this;
    signs.add(bytes);
    const { alternate, bracketedPaste } = screen.modes;
    if (alternate) return;
    if (signs.justPadded) {
      this.prompt = this.replaced = null;
      this.awaited = true;
    }
    const lead = this.bounds.lead();
    if (this.wasHalfDrawn(lead)) this.prompt = null;
    if (this.prompt && bracketedPaste) this.prompt = this.followEditor(this.prompt, lead);
    else if (this.prompt) this.followLine(this.prompt, lead);
    const prompt = (this.prompt ??= this.find(lead));
    this.replaced = null;
    if (!prompt) return;
    prompt.depth = Math.max(prompt.depth, screen.topRow + screen.cursor.y - prompt.row);
    const inLine = lead.row === prompt.row && lead.text.startsWith(prompt.lead);
    const typed = lead.text.slice(prompt.lead.length);
    if (inLine) this.typed = typed;
    if (lead.row !== prompt.row || typed.trim() !== '') prompt.spaces = 0;
    else prompt.spaces = Math.max(typed.length, signs.mayHaveErased ? 0 : prompt.spaces);
  }

  resized(): void {
    const { screen, prompt } = this;
    this.bounds.forget();
    if (!prompt) return;
    const y = findRow(screen, screen.cursor.y, -1, (_, row) =>
      stands(screen, { ...prompt, row: screen.topRow + row }),
    );
    if (y !== undefined) this.prompt = { ...prompt, row: screen.topRow + y };
    this.adrift = true;
  }

  private editorClosed(): void {
    const { screen, prompt, bounds, entered } = this;
    const { x, y } = screen.cursor;
    this.paused = { prompt, bounds, entered, x, row: screen.topRow + y };
    if (bounds.isOpen) this.entered = '';
    this.leave(y);
    this.bounds = new PromptBounds(screen);
  }

  private editorOpened(): void {
    const { screen, paused } = this;
    const { x, y } = screen.cursor;
    this.paused = this.prompt = this.replaced = null;
    if (x > 0 && paused?.x === x && paused.row === screen.topRow + y) {
      ({ prompt: this.prompt, bounds: this.bounds, entered: this.entered } = paused);
    } else this.bounds.open();
  }

  /** The cursor has left the prompt, and what stands after it down to the row `last` is entered. */
  private leave(last: number): void {
    const { screen, prompt } = this;
    if (prompt && prompt.role !== 'output' && prompt.role !== 'question') {
      this.entered = prompt.earlier + typedText(screen, prompt, last).text.trimEnd();
    } else if (prompt?.role === 'question') this.entered = '';
    this.prompt = this.replaced = null;
  }

  /** With no prompt to compare it to, the first one may be known only by its second piece. */
  private wasHalfDrawn({ text }: Lead): boolean {
    const { prompt } = this;
    if (prompt?.role !== 'output' || this.known.any() || this.typed !== '') return false;
    // A key adds one character.
    return !prompt.lead.endsWith(' ') && text.length > prompt.lead.length + 1;
  }

  /** Without bracketed paste, a prompt lasts as long as the cursor stays in its line. */
  private followLine(before: Prompt, lead: Lead): void {
    const { screen } = this;
    const prompt = (this.prompt = inOtherMode(before, lead) ?? before);
    const y = prompt.row - screen.topRow;
    let start = screen.cursor.y;
    while (start > y && start >= 0 && screen.isWrapped(start)) start--;
    const inLine = start < 0 ? prompt.role === 'primary' : start === y && stands(screen, prompt);
    if (!inLine) {
      if (prompt.role === 'primary') this.owed = Math.max(this.owed - 1, screen.cursor.y - y);
      this.leave(y);
    } else if (prompt.role === 'output' && this.known.follows(lead.text)) this.prompt = null;
    else if (this.typed === '' && lead.text !== prompt.lead && this.stacked(lead) > 0)
      this.prompt = null;
  }

  /** A shell without a line editor answers lines that came at once with prompts in a row: `> > $ `. */
  private stacked({ text }: Lead): number {
    return this.screen.modes.bracketedPaste ? 0 : this.known.lastOfRow(text, this.owed);
  }

  /** The same prompt, where it is now. Null if it has to be found afresh. */
  private followEditor(prompt: Prompt, lead: Lead): Prompt | null {
    const { screen, known, signs, typed } = this;
    const here = { ...prompt, row: lead.row };
    const same = lead.text.startsWith(prompt.lead);
    this.adrift ||= signs.justRedrawn;
    if (signs.justRedrawn && typed !== null && !(same && endingOf(prompt.lead))) {
      // A theme has changed the prompt. It ends where the same typed text starts.
      const text = lead.text.slice(0, lead.text.length - typed.length);
      if (lead.text.endsWith(` ${typed}`) && text.trim() !== '') {
        this.adrift = false;
        return { ...here, lead: text };
      }
    }
    if (!same) {
      if (prompt.role === 'output') return null;
      // What seemed to ask may have been the upper line of a prompt.
      if (prompt.role === 'question' && lead.row > prompt.row) return null;
      // A search replaces the prompt too, but then puts it back.
      const alike = known.cut(lead.text, true) ?? (typed === '' ? endingOf(lead.text) : undefined);
      const changed = alike !== undefined && !stands(screen, prompt);
      return inOtherMode(prompt, lead) ?? (changed ? null : prompt);
    }
    const cameInPieces = (known.startOf(lead.text, true) ?? '').length > prompt.lead.length;
    if (cameInPieces && prompt.role !== 'primary') return null;
    const moved = this.adrift || hasMoved(screen, prompt, lead);
    this.adrift = false;
    return moved ? here : prompt;
  }

  private find(lead: Lead): Prompt | null {
    const { screen, known, signs, entered, replaced } = this;
    const bracketed = screen.modes.bracketedPaste;
    const { row, output, text: rest, exact } = this.bounds.candidate(lead, signs.drewBeforeOpening);
    if (rest.trim() === '' || (!exact && known.isPartial(rest, bracketed))) return null;
    const stacked = this.stacked(lead);
    const text = exact ? rest : known.promptIn(rest.slice(stacked), bracketed);
    const announced = signs.padded && (bracketed || (this.awaited && couldBePrompt(text)));
    this.awaited = this.adrift = false;
    // Programs such as top take over the screen and the arrow keys, but not the alternate screen.
    const fullScreen = screen.modes.applicationCursor && !bracketed && !announced;
    const role = fullScreen ? 'output' : known.roleOf(text, { bracketed, announced, entered });
    if (role === 'primary') {
      known.learn(text, bracketed);
      this.reported = false;
    }
    const { y } = screen.cursor;
    return {
      row,
      lead: output + rest.slice(0, stacked) + text,
      role,
      earlier: role === 'continuation' ? `${entered}\n` : '',
      spaces: 0,
      depth: replaced?.depth ?? 0,
      overText: replaced?.overText ?? findRow(screen, y + 1, 1, (it) => it !== '') !== undefined,
    };
  }
}

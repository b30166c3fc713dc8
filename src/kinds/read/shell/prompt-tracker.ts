import type { Screen } from '../../../terminal/screen';
import { findRow } from '../rows';
import { EditorSigns } from './editor-signs';
import { KnownPrompts } from './known-prompts';
import { leadToCursor, lineFrom, type Lead } from './line';
import { stands, type Prompt } from './prompt';
import { continuationIn, couldBePrompt, cutUnseen } from './prompt-shape';
import { typedText } from './typed-text';

const BRACKETED_PASTE = 2004;
/** Shell integration, as most terminals and as VS Code number it. Its mark `B` ends a prompt. */
const PROMPT_MARKS = [133, 633];

/**
 * Finds where a shell's prompt ends, which the screen alone doesn't show: a draft can end in `$ `
 * too. A prompt is what leads up to the cursor when output first rests after a line editor starts.
 */
export class PromptTracker {
  prompt: Prompt | null = null;
  readonly known = new KnownPrompts();
  private readonly signs = new EditorSigns();
  /** The command that was entered last. */
  private entered = '';
  /** What led up to the cursor when bracketed paste came on, and at the mark that ends a prompt. */
  private opened: Lead | null = null;
  private marked: Lead | null = null;
  /** The cursor stood at the end of the prompt after the last write. */
  private atEnd = false;
  /** Room has been made for a primary prompt, which is not drawn yet. */
  private awaited = false;
  /** The shell is about to draw its line again, on whatever row it takes to be the right one. */
  private reflowed = false;

  constructor(private readonly screen: Screen) {
    screen.on('mode', (mode, set) => {
      if (mode !== BRACKETED_PASTE) return;
      if (!set) this.leave(screen.cursor.y);
      this.prompt = this.marked = null;
      this.opened = set ? leadToCursor(screen) : null;
    });
    screen.on('osc', (id, data) => {
      if (!PROMPT_MARKS.includes(id) || !data.startsWith('B')) return;
      this.prompt = null;
      this.marked = leadToCursor(screen, this.opened?.row);
    });
  }

  wrote(bytes: Uint8Array): void {
    const { screen, signs } = this;
    signs.add(bytes);
    const { alternate, bracketedPaste } = screen.modes;
    if (alternate) return;
    if (signs.justPadded) {
      this.prompt = null;
      this.awaited = true;
    }
    const lead = leadToCursor(screen, this.opened?.row);
    if (this.prompt && bracketedPaste) this.prompt = this.followEditor(this.prompt, lead);
    else if (this.prompt) this.followLine(this.prompt, lead);
    this.prompt ??= this.find(lead);
    this.atEnd = this.prompt?.lead === lead.text;
    if (this.prompt) this.countSpaces(this.prompt, lead);
  }

  resized(): void {
    const { screen, prompt } = this;
    this.opened = this.marked = null;
    if (!prompt) return;
    const y = findRow(screen, screen.cursor.y, -1, (_, row) =>
      stands(screen, { ...prompt, row: screen.topRow + row }),
    );
    if (y !== undefined) this.prompt = { ...prompt, row: screen.topRow + y };
    this.reflowed = true;
  }

  private countSpaces(prompt: Prompt, lead: Lead): void {
    const typed = lead.text.slice(prompt.lead.length);
    if (lead.row !== prompt.row || typed.trim() !== '') prompt.spaces = 0;
    else prompt.spaces = Math.max(typed.length, this.signs.mayHaveErased ? 0 : prompt.spaces);
  }

  /** The cursor has left the prompt, and what stands after it down to the row `last` is entered. */
  private leave(last: number): void {
    const { prompt } = this;
    if (prompt && prompt.role !== 'output' && prompt.role !== 'question') {
      this.entered = prompt.earlier + typedText(this.screen, prompt, last).text.trimEnd();
    } else if (this.opened) this.entered = '';
    this.prompt = null;
  }

  /** Without bracketed paste, a prompt lasts as long as the cursor stays in its line. */
  private followLine(prompt: Prompt, lead: Lead): void {
    const { screen } = this;
    const y = prompt.row - screen.topRow;
    let start = screen.cursor.y;
    while (start > y && start >= 0 && screen.isWrapped(start)) start--;
    const inLine = start < 0 ? prompt.role === 'primary' : start === y && stands(screen, prompt);
    if (!inLine) this.leave(y);
    else if (prompt.role === 'output' && this.known.follows(lead.text)) this.prompt = null;
  }

  /** The same prompt, where it is now. Null if it has to be found afresh. */
  private followEditor(prompt: Prompt, lead: Lead): Prompt | null {
    const here = { ...prompt, row: lead.row };
    if (this.atEnd && this.signs.justRedrawn && lead.text.endsWith(' ')) {
      return { ...here, lead: lead.text };
    }
    if (!lead.text.startsWith(prompt.lead)) {
      if (prompt.role === 'output') return null;
      // A theme may have changed it. A search replaces it too, but then puts it back.
      const changed = !stands(this.screen, prompt) && this.known.cut(lead.text, true) !== undefined;
      return changed ? null : prompt;
    }
    const cameInPieces = (this.known.startOf(lead.text, true) ?? '').length > prompt.lead.length;
    if (cameInPieces && prompt.role !== 'primary') return null;
    const moved = this.reflowed || lead.row === prompt.row || this.wasDrawnAgain(prompt, lead);
    this.reflowed = false;
    return moved ? here : prompt;
  }

  /** As after Ctrl+L or a list of completions. Otherwise a line of the draft imitates the prompt. */
  private wasDrawnAgain(prompt: Prompt, lead: Lead): boolean {
    const { screen } = this;
    const y = prompt.row - screen.topRow;
    if (y < 0) return screen.cursor.y < screen.size.rows - 1 || this.isRepeated(y, lead);
    return !stands(screen, prompt) || this.isRepeated(y, lead);
  }

  private isRepeated(y: number, lead: Lead): boolean {
    const before = lineFrom(this.screen, y);
    const apart = lead.row - this.screen.topRow > before.last + 1;
    return (
      apart &&
      before.text.split('   ')[0] === lead.text.trimEnd() &&
      lead.text !== this.prompt?.lead
    );
  }

  /** Keys typed ahead can arrive in the same write as the prompt. */
  private cut(line: string, bracketed: boolean): string {
    const { known } = this;
    return (
      known.startOf(line, bracketed) ??
      continuationIn(line) ??
      known.cut(line, bracketed) ??
      cutUnseen(line)
    );
  }

  private find(lead: Lead): Prompt | null {
    const { screen, known, signs, opened, marked, entered } = this;
    const bracketed = screen.modes.bracketedPaste;
    const zsh = Boolean(opened?.text) && signs.drewBeforeOpening;
    const stated = zsh ? opened : marked?.row === lead.row ? marked : null;
    const { row, text: line } = stated ?? lead;
    const sharesLine = !zsh && opened?.row === row && line.startsWith(opened.text);
    const output = sharesLine ? opened.text : '';
    const rest = line.slice(output.length);
    if (rest.trim() === '') return null;
    const text = stated ? rest : this.cut(rest, bracketed);
    const announced = signs.padded && (bracketed || (this.awaited && couldBePrompt(text)));
    this.awaited = false;
    // Programs such as top take over the screen and the arrow keys, but not the alternate screen.
    const fullScreen = screen.modes.applicationCursor && !bracketed && !announced;
    const role = fullScreen ? 'output' : known.roleOf(text, { bracketed, announced, entered });
    if (role === 'primary') known.learn(text, bracketed);
    const { y } = screen.cursor;
    return {
      row,
      lead: output + text,
      role,
      earlier: role === 'continuation' ? `${entered}\n` : '',
      spaces: 0,
      overText: findRow(screen, y + 1, 1, (below) => below !== '') !== undefined,
    };
  }
}

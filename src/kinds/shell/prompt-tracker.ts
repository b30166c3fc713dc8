import type { Screen } from '../../terminal/screen';
import { findRow } from '../read/rows';
import { EditorSigns } from './editor-signs';
import { KnownPrompts } from './known-prompts';
import type { Lead } from './line';
import type { Prompt } from './prompt';
import { PROMPT_MARKS, PromptBounds } from './prompt-bounds';
import { PromptFollower } from './prompt-follower';
import { couldBePrompt } from './prompt-shape';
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
  private readonly follower: PromptFollower;
  private bounds: PromptBounds;
  /** The command that was entered last. */
  private entered = '';
  /** How things stood when bracketed paste went off. fish 4 turns it off for any key with a binding. */
  private paused: Paused | null = null;
  /** The prompt that a mark has just replaced, within one command line. */
  private replaced: Prompt | null = null;
  /** Room has been made for a primary prompt, which is not drawn yet. */
  private awaited = false;

  constructor(private readonly screen: Screen) {
    this.follower = new PromptFollower(screen, this.known, this.signs);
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
    if (screen.modes.alternate) return;
    if (signs.justPadded) {
      this.prompt = this.replaced = null;
      this.awaited = true;
    }
    const lead = this.bounds.lead();
    if (this.prompt) {
      const followed = this.follower.follow(this.prompt, lead);
      if (followed === 'left') this.leave(this.prompt.row - screen.topRow);
      else this.prompt = followed;
    }
    this.prompt ??= this.find(lead);
    this.replaced = null;
    if (this.prompt) this.follower.note(this.prompt, lead);
  }

  resized(): void {
    this.bounds.forget();
    this.prompt &&= this.follower.afterResize(this.prompt);
  }

  /** Its fields have been filled in from JSON, which knows no classes. */
  loaded(): void {
    const { paused, screen } = this;
    if (paused) paused.bounds = Object.assign(new PromptBounds(screen), paused.bounds);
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
    if (this.prompt?.role === 'question') this.entered = '';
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

  private find(lead: Lead): Prompt | null {
    const { screen, known, signs, entered, replaced } = this;
    const bracketed = screen.modes.bracketedPaste;
    const { row, output, text: rest, exact } = this.bounds.candidate(lead, signs.drewBeforeOpening);
    if (rest.trim() === '' || (!exact && known.isPartial(rest, bracketed))) return null;
    const stacked = this.follower.startOfLast(lead);
    const text = exact ? rest : known.promptIn(rest.slice(stacked), bracketed, entered);
    const announced = signs.padded && (bracketed || (this.awaited && couldBePrompt(text)));
    this.awaited = false;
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

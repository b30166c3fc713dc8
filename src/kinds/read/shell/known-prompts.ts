import type { Role } from './prompt';
import { startsRepl } from './programs';
import {
  continuationIn,
  couldBePrompt,
  cutLike,
  endingOf,
  isQuestion,
  isUnfinished,
  resemble,
} from './prompt-shape';

/** Enough for a shell in a few folders and the REPLs that it starts. */
const MAX_KNOWN = 16;
const CHANGES_FOLDER = /(^|[;&])\s*(cd|pushd|popd)\b[^;&|]*$/;

export interface Circumstances {
  /** Bracketed paste is on, so a line editor is reading. */
  bracketed: boolean;
  /** The shell did what it does only before a primary prompt. */
  announced: boolean;
  /** The command that was entered last. */
  entered: string;
}

/** The primary prompts that a terminal has shown, by which its next one is found and judged. */
export class KnownPrompts {
  /** Newest first. */
  private prompts: { text: string; bracketed: boolean }[] = [];

  /** Whether any prompt has been seen, or any with bracketed paste on or off. */
  any(bracketed?: boolean): boolean {
    return (bracketed === undefined ? this.prompts : this.texts(bracketed)).length > 0;
  }

  learn(text: string, bracketed: boolean): void {
    const others = this.prompts.filter((prompt) => prompt.text !== text);
    this.prompts = [{ text, bracketed }, ...others].slice(0, MAX_KNOWN);
  }

  /** The known prompt with which the text starts. */
  startOf(text: string, bracketed: boolean): string | undefined {
    return this.texts(bracketed).find((known) => text.startsWith(known));
  }

  /** Whether a known prompt follows other text, as it does output without a final newline. */
  follows(text: string): boolean {
    return this.texts(false).some((known) => text !== known && text.endsWith(known));
  }

  /** The start of the text, as far as the ending of a known prompt. */
  cut(text: string, bracketed: boolean): string | undefined {
    const latest = this.texts(bracketed)[0];
    return latest === undefined ? undefined : cutLike(latest, text);
  }

  roleOf(text: string, { bracketed, announced, entered }: Circumstances): Role {
    if (announced) return 'primary';
    return bracketed ? this.roleInEditor(text, entered) : this.roleInOutput(text, entered);
  }

  private texts(bracketed: boolean): string[] {
    return this.prompts.filter((it) => it.bracketed === bracketed).map(({ text }) => text);
  }

  private roleInEditor(text: string, entered: string): Role {
    const known = this.texts(true);
    // A primary prompt of `> ` is also bash's continuation prompt.
    const unfinished = !entered.endsWith('^C') && isUnfinished(entered);
    if (known.includes(text)) return text === '> ' && unfinished ? 'continuation' : 'primary';
    if (isQuestion(text, false)) return 'question';
    if (known.length === 0 || /\b(PS1|PROMPT)=/.test(entered)) {
      return couldBePrompt(text) ? 'primary' : 'output';
    }
    if (unfinished || continuationIn(text) === text) return 'continuation';
    if (/(^|[;&|])\s*(read|vared)\s/.test(entered) || text === 'read> ') return 'question';
    if (known.some((prompt) => resemble(prompt, text)) || endingOf(text)) return 'primary';
    return startsRepl(entered) && couldBePrompt(text) ? 'primary' : 'question';
  }

  private roleInOutput(text: string, entered: string): Role {
    const known = this.texts(false);
    // Any output could end in a mere `$ `.
    if (known.some((it) => it === text || (it.length > 2 && text.endsWith(it)))) return 'primary';
    if (known.length > 0 && continuationIn(text) === text && !startsRepl(entered)) {
      return 'continuation';
    }
    const ending = endingOf(text);
    if (ending === undefined || !/[$#%>❯] $/.test(ending)) return 'output';
    if (!this.any() || startsRepl(entered)) return 'primary';
    const alike = known.filter((prompt) => endingOf(prompt) === ending);
    const sameStart = (prompt: string) => prompt.length > 4 && text.startsWith(prompt.slice(0, 3));
    if (alike.some((prompt) => sameStart(prompt) || CHANGES_FOLDER.test(entered))) return 'primary';
    return alike.length > 0 || known.length === 0 ? 'likely' : 'output';
  }
}

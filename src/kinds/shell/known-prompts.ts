import { startsRepl } from './programs';
import type { Role } from './prompt';
import {
  continuationIn,
  couldBePrompt,
  cutLike,
  cutUnseen,
  endingOf,
  isQuestion,
  isUnfinished,
  resemble,
  startLike,
} from './prompt-shape';

/** Enough for a shell in a few folders and the REPLs that it starts. */
const MAX_KNOWN = 16;
const CHANGES_FOLDER = /(^|[;&])\s*(cd|pushd|popd)\b[^;&|]*$/;
/** Ctrl+C ends any question, so what is drawn after it is the prompt. */
const CHANGES_PROMPT = /(^|[;&])\s*(source|\.|eval|exec|exit)(\s|$)|\^C$/;
/** A prompt names a host or a folder, where a question starts with words. */
const PLACE = /[@~/]/;
const WORDS = /^\p{L}+ \p{L}+[ :>]/u;
/** As in `(Pdb) ` and `(lldb) `. */
const DEBUGGER = /^\(\w*db\+*\) $/;
const ASKS = /(^|[;&|])\s*(read|vared)\s|\b(input|getpass)\(/;

/** Whether the command quotes this text as its question, which may be the very image of a prompt. */
function asksWith(command: string, text: string): boolean {
  const quoted = command.includes(`${text}'`) || command.includes(`${text}"`);
  return quoted && ASKS.test(command) && !command.endsWith('^C');
}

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
  private announces = false;

  /** Whether any prompt has been seen, or any with bracketed paste on or off. */
  any(bracketed?: boolean): boolean {
    return (bracketed === undefined ? this.prompts : this.texts(bracketed)).length > 0;
  }

  learn(text: string, bracketed: boolean): void {
    const others = this.prompts.filter((prompt) => prompt.text !== text);
    this.prompts = [{ text, bracketed }, ...others].slice(0, MAX_KNOWN);
  }

  /** The known prompt with which the text starts, maybe with another count or time in it. */
  startOf(text: string, bracketed: boolean): string | undefined {
    const starts = this.texts(bracketed).flatMap((known) => startLike(known, text) ?? []);
    return starts.sort((a, b) => b.length - a.length)[0];
  }

  /** Whether the text is as yet only part of a known prompt. After a space, it may be a shorter one. */
  isPartial(text: string, bracketed: boolean): boolean {
    if (text.endsWith(' ')) return false;
    const known = this.texts(bracketed);
    return !known.includes(text) && known.some((prompt) => prompt.startsWith(text));
  }

  /** Whether a known prompt follows other text, as it does output without a final newline. */
  follows(text: string): boolean {
    const ends = this.texts(false).some((known) => text !== known && text.endsWith(known));
    return ends || this.afterEcho(text) !== undefined;
  }

  /** In a line of nothing but prompts, and no more than `most`, where the last starts. Otherwise 0. */
  lastOfRow(line: string, most = Infinity): number {
    const prompts = [...this.texts(false), '> '];
    for (let start = 0, count = 1; ; count++) {
      const next = prompts.find((prompt) => line.startsWith(prompt, start));
      if (next === undefined || count > most) return 0;
      if (start + next.length === line.length) return start;
      start += next.length;
    }
  }

  /** The prompt in a line. Keys typed ahead can arrive in the same write as the prompt. */
  promptIn(line: string, bracketed: boolean, entered: string): string {
    return (
      this.startOf(line, bracketed) ??
      continuationIn(line) ??
      (bracketed ? undefined : this.afterEcho(line)) ??
      (startsRepl(entered) && /^(\S)\1+ $/.test(line) ? line : this.cut(line, bracketed)) ??
      cutUnseen(line)
    );
  }

  /** The start of the text, as far as the ending of a known prompt. */
  cut(text: string, bracketed: boolean): string | undefined {
    const latest = this.texts(bracketed)[0];
    return latest === undefined ? undefined : cutLike(latest, text);
  }

  roleOf(text: string, { bracketed, announced, entered }: Circumstances): Role {
    this.announces ||= announced;
    if (announced) return 'primary';
    if (asksWith(entered, text)) return 'question';
    return bracketed ? this.roleInEditor(text, entered) : this.roleInOutput(text, entered);
  }

  private texts(bracketed: boolean): string[] {
    return this.prompts.filter((it) => it.bracketed === bracketed).map(({ text }) => text);
  }

  /** Keys typed ahead stand twice: as the terminal echoed them, and after the prompt that took them. */
  private afterEcho(line: string): string | undefined {
    for (const known of this.texts(false)) {
      const start = line.indexOf(known, 1);
      const end = start + known.length;
      if (start > 0 && line.startsWith(line.slice(0, start), end)) return line.slice(0, end);
    }
    return undefined;
  }

  private roleInEditor(text: string, entered: string): Role {
    const known = this.texts(true);
    // A primary prompt of `> ` is also bash's continuation prompt.
    const unfinished = !entered.endsWith('^C') && isUnfinished(entered);
    if (this.startOf(text, true) === text)
      return text === '> ' && unfinished ? 'continuation' : 'primary';
    if (isQuestion(text, false)) return 'question';
    if (known.length === 0 || /\b(PS1|PROMPT)=/.test(entered)) {
      return couldBePrompt(text) ? 'primary' : 'output';
    }
    if (unfinished || (continuationIn(text) === text && !startsRepl(entered)))
      return 'continuation';
    // bash uses its editor for `read` only with `-e`. The shells that announce their prompts always do.
    const asks = ASKS.test(entered) && (this.announces || /\s-\w*e|\(/.test(entered));
    if (asks || text === 'read> ') return 'question';
    const labelsAsk = !startsRepl(entered) && !known.some((prompt) => prompt.endsWith(': '));
    if (isQuestion(text, labelsAsk)) return 'question';
    const resembles = known.some((prompt) => resemble(prompt, text));
    if (resembles || endingOf(text))
      return this.isNewPrompt(text, entered, resembles) ? 'primary' : 'likely';
    return startsRepl(entered) && couldBePrompt(text) ? 'primary' : 'question';
  }

  /** A function can ask through the shell's own line editor, and end its question as a prompt ends. */
  private isNewPrompt(text: string, entered: string, resembles: boolean): boolean {
    if (startsRepl(entered) || CHANGES_FOLDER.test(entered) || CHANGES_PROMPT.test(entered))
      return true;
    const known = this.texts(true);
    if (WORDS.test(text) && !known.some((prompt) => WORDS.test(prompt))) return false;
    // Only its start is new, such as the name of a vi mode.
    if (known.some((prompt) => prompt.length > 4 && text.endsWith(prompt.slice(-4)))) return true;
    return PLACE.test(text) || (!this.announces && (resembles || /[$#%] $/.test(text)));
  }

  private roleInOutput(text: string, entered: string): Role {
    const known = this.texts(false);
    // Any output could end in a mere `$ `.
    if (known.some((it) => it === text || (it.length > 2 && text.endsWith(it)))) return 'primary';
    if (known.length > 0 && continuationIn(text) === text && !startsRepl(entered)) {
      return 'continuation';
    }
    if (DEBUGGER.test(text)) return 'primary';
    const ending = endingOf(text);
    if (ending === undefined || !/[$#%>❯] $/.test(ending)) return 'output';
    if (!this.any() || startsRepl(entered)) return 'primary';
    const alike = known.filter((prompt) => endingOf(prompt) === ending);
    const sameStart = (prompt: string) => prompt.length > 4 && text.startsWith(prompt.slice(0, 3));
    if (alike.some((prompt) => sameStart(prompt) || CHANGES_FOLDER.test(entered))) return 'primary';
    return alike.length > 0 || known.length === 0 ? 'likely' : 'output';
  }
}

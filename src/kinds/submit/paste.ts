import { PASTE_END, PASTE_START } from '../../terminal/input/paste';
import type { SubmitStyle, Submitting } from './style';

/** Claude Code collapses a paste of over 800 UTF-16 units, and a code point takes up to two. */
const MESSAGE_PIECE = /[^\n]{1,390}\n?|\n/gu;
/** OpenCode is the first to collapse a paste, from 150 units. */
const TYPED_PIECE = /[^\n]{1,70}\n?|\n/gu;

/** A line editor redraws a long text many times over while it takes it in. */
const PATIENCE_MS_PER_CHARACTER = 0.25;
const MAX_GAP_MS = 3000;

/** The two writes that submit a text, and what the input line shows between them. */
export interface Typing {
  paste: string;
  shown: string;
  enter: string;
}

/** How long the program has to show what we have written. */
export function patienceFor({ submit }: Submitting, written: string): number {
  return submit.patienceMs + written.length * PATIENCE_MS_PER_CHARACTER;
}

/** From a drawn paste to the next key. The program's own clock runs as late as its drawing did. */
export function gapFor({ submit }: Submitting, drawingMs: number): number {
  return submit.enterGapMs && Math.min(submit.enterGapMs + 2 * drawingMs, MAX_GAP_MS);
}

export function takesBrackets({ submit }: Submitting, bracketedPaste: boolean): boolean {
  return submit.paste !== 'by-mode' || bracketedPaste;
}

export function bracketed(text: string): string {
  return PASTE_START + text + PASTE_END;
}

/** Ctrl+V makes a line editor insert a tab, and not complete on it. */
function asKeys(text: string): string {
  return text.replaceAll('\t', '\x16\t').replaceAll('\n', '\r');
}

export function typingFor(kind: Submitting, text: string, bracketedPaste: boolean): Typing {
  if (takesBrackets(kind, bracketedPaste)) {
    const inPieces = kind.submit.paste === 'pieces';
    const paste = inPieces ? text.replace(MESSAGE_PIECE, bracketed) : bracketed(text);
    return { paste, shown: text, enter: '\r' };
  }
  // Without brackets every line is submitted by itself, which would make many prompts of one.
  if (kind.isAgent) {
    const line = text.replace(/[\n\t]/g, ' ');
    return { paste: line, shown: line, enter: '\r' };
  }
  // So the later lines of a command go with the Enter, and a blank line closes an indented block.
  const [first = '', ...rest] = text.split('\n');
  const lines = ['', ...rest, ...(/^\s/.test(rest.at(-1) ?? '') ? [''] : [])];
  return { paste: asKeys(first), shown: first, enter: asKeys(`${lines.join('\n')}\n`) };
}

/** Puts text into a composer as if it were typed, but in a form that no dialog takes for an answer. */
export function retyped(text: string, brackets: boolean): string {
  return brackets ? text.replace(TYPED_PIECE, bracketed) : asKeys(text);
}

/** A leading space would not do: Claude Code runs the command all the same. */
const DEFUSER = '[message] ';

export interface Wording {
  text: string;
  from: string | null;
  raw?: boolean;
}

/** Whether the program would act on the text as a command, were it sent as it is. */
export function isCommand({ commandPrefixes, commandWords }: SubmitStyle, text: string): boolean {
  const bare = text.trim().toLowerCase();
  return (
    commandWords.includes(bare) || Array.from(commandPrefixes).some((it) => bare.startsWith(it))
  );
}

/** A message as it is typed into a program of this kind. */
export function wordingFor({ isAgent, submit }: Submitting, { text, from, raw }: Wording): string {
  if (!isAgent || raw) return text;
  const defuser = isCommand(submit, text) ? DEFUSER : '';
  // The space closes the picker that `@` or `$` opens, and keeps `\` from escaping the Enter.
  return `${from === null ? defuser : `[from ${from}] `}${text} `;
}

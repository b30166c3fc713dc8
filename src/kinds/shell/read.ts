import type { Screen } from '../../terminal/screen';
import {
  draftReading,
  nearCursor,
  reading,
  reportedActivity,
  type ProcessView,
  type Reader,
  type Reading,
} from '../read/reading';
import { findRow, isMuted, textAt } from '../read/rows';
import { leadToCursor } from './line';
import { isInteractive } from './programs';
import { stands, type Prompt } from './prompt';
import { isQuestion } from './prompt-shape';
import type { PromptTracker } from './prompt-tracker';
import { typedText } from './typed-text';

/** These have no line editor, so the terminal is in its canonical mode even at their prompt. */
const PLAIN_SHELLS = /^(da|a|c)?sh$/;
/** These always edit a command with bracketed paste on, if they ever do. */
const BRACKETING_SHELLS = /^(bash|zsh|fish)/;
/** These erase a space by only stepping back over it, and their output doesn't tell them from others. */
const STEPPING_SHELLS = /^(m?ksh|tcsh|elvish)/;
const SEARCH_PROMPT = /^\((failed )?([\w-]*-)?search[) ]|^\(arg: |^I-search \w+: /;
const SEARCH_BELOW = /^(failing |failed-)?((bck|fwd)-i-)?search:( |$)|^execute: /;

/** A program has the terminal: it may be asking something, showing a screen or just running. */
function readRunning(screen: Screen, { prompt, reported }: PromptTracker, reason: string): Reading {
  const rows = nearCursor(screen);
  const { modes } = screen;
  const activity = reported ? reportedActivity(screen) : undefined;
  if (activity) return reading(activity === 'blocked' ? 'dialog' : 'none', activity, reason, rows);
  if (modes.applicationCursor && !modes.bracketedPaste) {
    return reading('none', 'idle', 'a full-screen program is open', rows);
  }
  const { text, row } = leadToCursor(screen);
  // Output rested at the question before the answer was begun.
  const begun =
    prompt?.row === row && (prompt.role === 'question' || isQuestion(prompt.lead, false));
  return begun || isQuestion(text, true)
    ? reading('dialog', 'blocked', 'a program is asking a question', rows)
    : reading('none', 'working', reason, rows);
}

function readProcess(
  screen: Screen,
  prompts: PromptTracker,
  process: ProcessView,
): Reading | undefined {
  const { flags } = process;
  if (flags?.canonical && !flags.echo && leadToCursor(screen).text !== '') {
    return reading('dialog', 'blocked', 'a program is reading a password', nearCursor(screen));
  }
  if (!isInteractive(process)) return readRunning(screen, prompts, `${process.program} is running`);
  if (flags?.canonical && !PLAIN_SHELLS.test(process.program)) {
    return readRunning(screen, prompts, `${process.program} is not reading a command`);
  }
  return undefined;
}

function isSearching(screen: Screen): boolean {
  const { y } = screen.cursor;
  const rows = [y, y + 1, y + 2].map((row) => textAt(screen, row));
  return (
    SEARCH_PROMPT.test(leadToCursor(screen).text) || rows.some((row) => SEARCH_BELOW.test(row))
  );
}

function readInput(screen: Screen, prompt: Prompt, process: ProcessView | null): Reading {
  const { x, y } = screen.cursor;
  const top = prompt.row - screen.topRow;
  const suggesting = x < screen.size.cols && isMuted(screen.cell(x, y));
  // A line editor without bracketed paste edits one line, and what Node draws below is a preview.
  const hasRowsBelow = screen.modes.bracketedPaste && !prompt.overText;
  const lowest = hasRowsBelow ? findRow(screen, screen.size.rows - 1, -1, (row) => row !== '') : y;
  const rows = { first: Math.max(0, top), last: Math.max(y, lowest ?? y) };
  const typed = typedText(screen, prompt, rows.last);
  const spaces = process && STEPPING_SHELLS.test(process.program) ? 0 : prompt.spaces;
  const shown = typed.text || ' '.repeat(spaces);
  if (prompt.role === 'continuation') {
    const draft = { text: prompt.earlier + shown, complete: false };
    return draftReading(draft, 'idle', 'the command goes on at a continuation prompt', rows);
  }
  if (shown === '' && top >= 0) return reading('empty', 'idle', 'nothing follows the prompt', rows);
  const toCursor = shown.slice(0, typed.caret ?? 0);
  const reached = top + prompt.depth;
  const listed = reached < rows.last && !screen.isWrapped(reached + 1);
  const text =
    (suggesting && toCursor) || (listed && typedText(screen, prompt, reached).text) || shown;
  // What stands right of the cursor may be a suggestion, and may end in spaces.
  const complete = top >= 0 && text === toCursor && !listed;
  return draftReading({ text, complete }, 'idle', 'the prompt holds a draft', rows);
}

function isConfirmed(prompts: PromptTracker, process: ProcessView | null): boolean {
  return process !== null && !(BRACKETING_SHELLS.test(process.program) && prompts.known.any(true));
}

export const readShell: Reader = (screen, { prompts, started }, process) => {
  const rows = nearCursor(screen);
  if (screen.modes.alternate) return reading('none', 'idle', 'a full-screen program is open', rows);
  const awaited = process ? isInteractive(process) && !prompts.known.any() : !started;
  if (awaited && leadToCursor(screen).text === '') {
    return reading('none', 'starting', 'no prompt is drawn yet');
  }
  const { prompt } = prompts;
  const ruledOut = process && readProcess(screen, prompts, process);
  if (ruledOut) return ruledOut;
  if (isSearching(screen)) return reading('dialog', 'idle', 'a history search is open', rows);
  // Without a line editor, keys typed ahead stay in the line although the prompt is drawn after them.
  if (
    prompt &&
    process &&
    PLAIN_SHELLS.test(process.program) &&
    prompts.known.follows(prompt.lead) &&
    prompts.known.lastOfRow(prompt.lead) === 0
  ) {
    return reading('none', 'idle', 'the prompt follows text that may have been typed', rows);
  }
  const isUnlikely = prompt?.role === 'likely' && !isConfirmed(prompts, process);
  if (prompt?.role === 'question' || (isUnlikely && screen.modes.bracketedPaste)) {
    return reading('dialog', 'blocked', 'a program is asking a question', rows);
  }
  if (!prompt || prompt.role === 'output' || isUnlikely) {
    return readRunning(screen, prompts, 'no prompt is waiting');
  }
  return stands(screen, prompt)
    ? readInput(screen, prompt, process)
    : reading('none', 'idle', 'the prompt has been drawn over', rows);
};

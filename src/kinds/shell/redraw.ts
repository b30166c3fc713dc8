// A line editor draws its prompt again, elsewhere or changed. A draft can imitate either.
import type { Screen } from '../../terminal/screen';
import { cellsAt } from '../read/rows';
import { lineFrom, type Lead } from './line';
import { stands, type Prompt } from './prompt';
import { endingOf, isQuestion } from './prompt-shape';

/** As after a list of completions: the same line, under other text. */
function isRepeated(screen: Screen, prompt: Prompt, lead: Lead): boolean {
  const before = lineFrom(screen, prompt.row - screen.topRow);
  const apart = lead.row - screen.topRow > before.last + 1;
  return apart && before.text.split('   ')[0] === lead.text.trimEnd() && lead.text !== prompt.lead;
}

/** Typed text can have a prompt's characters, but not its colours. */
function hasSameColours(screen: Screen, prompt: Prompt, lead: Lead): boolean {
  const coloursAt = (row: number) =>
    cellsAt(screen, row - screen.topRow, 0, prompt.lead.length).map((cell) => cell.fg);
  const before = coloursAt(prompt.row);
  return new Set(before).size > 1 && before.join() === coloursAt(lead.row).join();
}

/** Whether the prompt has moved to the cursor's line, which starts with the same text. */
export function hasMoved(screen: Screen, prompt: Prompt, lead: Lead): boolean {
  if (lead.row === prompt.row) return true;
  const isGone =
    prompt.row < screen.topRow ? screen.cursor.y < screen.size.rows - 1 : !stands(screen, prompt);
  return isGone || isRepeated(screen, prompt, lead) || hasSameColours(screen, prompt, lead);
}

/** After zsh has drawn a changed prompt: it ends where the text that was `typed` starts. */
export function restyled(prompt: Prompt, lead: Lead, typed: string): Prompt | undefined {
  if (lead.text.startsWith(prompt.lead) && endingOf(prompt.lead)) return undefined;
  // Leaving vi's insert mode also steps back by one character.
  const tails = typed.length > 1 ? [typed, typed.slice(0, -1)] : [typed];
  const tail = tails.find((it) => lead.text.endsWith(` ${it}`));
  const text = tail === undefined ? '' : lead.text.slice(0, lead.text.length - tail.length);
  return text.trim() === '' ? undefined : { ...prompt, row: lead.row, lead: text };
}

/** The prompt with one symbol swapped in place, which is how a mode such as vi's is shown. */
export function inOtherMode(prompt: Prompt, lead: Lead): Prompt | undefined {
  const text = lead.text.slice(0, prompt.lead.length);
  if (prompt.role !== 'primary' || lead.row !== prompt.row) return undefined;
  if (text.length < prompt.lead.length || isQuestion(text, false)) return undefined;
  const swapped = text.split('').filter((char, index) => char !== prompt.lead[index]);
  return /^[\p{S}\p{P}]$/u.test(swapped.join('')) ? { ...prompt, lead: text } : undefined;
}

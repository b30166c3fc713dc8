import type { Screen } from '../../terminal/screen';
import { lineFrom } from './line';

/** `likely` has a prompt's shape, but so could a program's output: the process has to confirm it. */
export type Role = 'primary' | 'continuation' | 'question' | 'likely' | 'output';

/** The place where a terminal's output last came to rest, and where a shell may be waiting. */
export interface Prompt {
  /** The number of the row on which `lead` starts. */
  row: number;
  /** The prompt, after any output that shares its line. Typed text starts where this ends. */
  lead: string;
  role: Role;
  /** The lines of the command that came before a continuation prompt. */
  earlier: string;
  /** How many spaces are typed, if nothing else is. They don't show once the cursor is before them. */
  spaces: number;
  /** How many rows below `row` the cursor has been. Further down is a list, and no part of a draft. */
  depth: number;
  /** Text stood below it when it was drawn, so what stands there is no part of a draft. */
  overText: boolean;
}

/** Whether the prompt is still drawn where it was found, as far as the screen shows. */
export function stands(screen: Screen, { row, lead }: Pick<Prompt, 'row' | 'lead'>): boolean {
  const y = row - screen.topRow;
  if (y > screen.cursor.y) return false;
  return y < 0 || lineFrom(screen, y, lead.length).text.padEnd(lead.length).startsWith(lead);
}

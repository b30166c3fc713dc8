// The text and the choices of a dialog, in the form that a manifest names.
import type { Screen } from '../../terminal/screen';
import { search, type Pattern } from '../pattern';
import { DialogRows, numberedDialog, pointedDialog, type DialogStyle } from './choices';
import type { Dialog } from './reading';
import { findRow } from './rows';

export interface ChoicesDescription {
  /** The forms that its lists of choices have. The first that fits is taken. */
  choices?: (keyof typeof CHOICE_FORMS)[];
  /** The row above a dialog's text. By default, the top of a box or a rule. */
  dialogTop?: Pattern;
}

const FRAME_TOP = /^[╭┌─]/;
const POINTER = /^[\s│┃]*[❯›>] \S/;
const LETTERED = /\[(\w)\] (\S+(?: [^\s[]+)*)/g;

/** `❯ Yes`, in a list that the arrow keys move through. */
function pointed(screen: Screen, style: DialogStyle): Dialog | undefined {
  const y = findRow(screen, screen.size.rows - 1, -1, (text) => POINTER.test(text));
  if (y === undefined) return undefined;
  const dialog = pointedDialog(screen, y, style);
  const left = dialog?.choices.filter(({ keys }) => keys[0] !== 'Up').length ?? 0;
  // Text right under the list is a label that has wrapped, and more choices may follow it.
  return dialog && /\w/.test(screen.rowText(y + left)) ? { ...dialog, choices: [] } : dialog;
}

/** `[y] Approve   [n] Deny`, alone on a row. */
function lettered(screen: Screen, style: DialogStyle): Dialog | undefined {
  const dialog = new DialogRows(screen, style);
  const y = dialog.rows.findLastIndex((row) => /^[\s│┃]*\[\w\] /.test(row) || POINTER.test(row));
  const found = [...dialog.from(0, y).matchAll(LETTERED)];
  if (found.length < 2 || POINTER.test(dialog.rows[y] ?? '')) return undefined;
  const choices = found.map(([, key = '', label = '']) => ({ label, keys: [key] }));
  return { text: dialog.textAbove(y), choices };
}

export const CHOICE_FORMS = { numbered: numberedDialog, pointed, lettered };

export function describedDialog(screen: Screen, it: ChoicesDescription): Dialog | undefined {
  const top = it.dialogTop ?? FRAME_TOP;
  const style = { top: { test: (row: string) => search(top, [row]) !== undefined } };
  const rows = Array.from({ length: screen.size.rows }, (_, y) => screen.rowText(y)).reverse();
  const own = rows.slice(0, search(it.dialogTop, rows)?.index);
  for (const form of it.choices ?? []) {
    const dialog = CHOICE_FORMS[form](screen, style);
    // An earlier prompt has a pointer too, and may be a list.
    const label = dialog?.choices[0]?.label.split(' ')[0] ?? '';
    if (dialog && own.some((row) => row.includes(label))) return dialog;
  }
  return undefined;
}

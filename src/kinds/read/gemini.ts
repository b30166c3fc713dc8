import type { Activity } from '../../protocol/agent';
import type { Screen } from '../../terminal/screen';
import { draftReading, nearCursor, reading, type Reader, type Reading } from './reading';
import { cellsAt, findRow, isBlank, textAt, textBetween, textOf } from './rows';
import { draftIn, inkIn, inShellMode, isAtStart, type TextArea } from './text-area';

/** `*` stands for `>` while every tool is approved. Without shading, the box has a border. */
const PROMPT_ROW = /^(│?) ([>*!])( |$)/;
const SPINNER_ROW = /^\s*[\u2800-\u28ff] /m;
const BACKGROUND = /\b\d+ background/i;

function findComposer(screen: Screen): TextArea | undefined {
  const { x, y } = screen.cursor;
  const first = findRow(screen, y, -1, (text) => !/^│?( {3}|$)/.test(text));
  const prompt = first === undefined ? null : PROMPT_ROW.exec(textAt(screen, first));
  if (first === undefined || !prompt) return undefined;
  const border = prompt[1]?.length ?? 0;
  if (x < border + 3) return undefined;
  const { bg } = screen.cell(border + 1, first);
  const isEdge = (text: string) => /^[▀─╰]/.test(text);
  const end = findRow(screen, y + 1, 1, (text, row) => {
    return isEdge(text) || screen.cell(border + 1, row).bg !== bg;
  });
  if (end === undefined) return undefined;
  // In 256 colours, the box is padded with a shaded blank row in place of half blocks.
  const last = Math.max(y, end - (isEdge(textAt(screen, end)) ? 1 : 2));
  return { first, last, left: border + 3, right: screen.size.cols - 3 - border };
}

function titleActivity({ title }: Screen): Activity | undefined {
  if (title.startsWith('✋')) return 'blocked';
  if (/^[✦⏲]/.test(title)) return 'working';
  return title.startsWith('◇') ? 'idle' : undefined;
}

/** The placeholder is the caret, a space and a phrase. A typed copy has the colour of its caret. */
function showsPlaceholder(screen: Screen, area: TextArea, above: string): boolean {
  const [caret, space, letter] = cellsAt(screen, area.first, area.left, area.left + 3);
  if (!caret || !space || !letter || !isAtStart(screen, area)) return false;
  if (!/^ {2}\S/.test(textOf([caret, space, letter]))) return false;
  if (!inkIn(screen, area).every((cell) => cell.fg === space.fg)) return false;
  return caret.fg !== space.fg || above.includes('? for shortcuts');
}

function readComposer(screen: Screen, area: TextArea, above: string): Reading {
  const activity = titleActivity(screen) ?? (SPINNER_ROW.test(above) ? 'working' : 'idle');
  const rows = { first: Math.max(0, area.first - 1), last: area.last + 1 };
  const placeholder = showsPlaceholder(screen, area, above);
  const draft = placeholder ? { text: '', complete: true } : draftIn(screen, area);
  if (screen.cell(area.left - 2, area.first).chars === '!') {
    return draftReading(inShellMode(draft), activity, 'the prompt is in shell mode', rows);
  }
  if (placeholder) {
    return reading('empty', activity, 'only the placeholder follows the prompt', rows);
  }
  // Something is typed, or there would be a placeholder: at least the space under the caret.
  const typed = draft.text === '' ? { text: ' ', complete: false } : draft;
  return draftReading(typed, activity, 'the prompt holds a draft', rows);
}

function readWithoutComposer(screen: Screen): Reading {
  if (isBlank(screen)) return reading('none', 'starting', 'nothing is drawn yet');
  const { x, y, visible } = screen.cursor;
  const rows = nearCursor(screen);
  const announced = titleActivity(screen);
  const near = textBetween(screen, y - 6, y);
  const boxed = !visible && /^\s*[│╰]/m.test(near);
  if (announced === 'blocked' || boxed || (!visible && x > 0)) {
    // The title says "Ready" in the dialogs of a first run too. Only a person's own can be closed.
    const waits = announced === 'blocked' || (boxed && !/esc to (close|exit)/i.test(near));
    const activity = announced === 'working' ? announced : waits ? 'blocked' : 'idle';
    return reading('dialog', activity, 'a dialog or a picker has the keyboard', rows);
  }
  const activity = announced ?? (screen.modes.bracketedPaste ? 'starting' : 'idle');
  return reading('none', activity, 'the cursor is not in a prompt', rows);
}

/** Gemini CLI draws sent messages in the same box as its composer. Only the parked cursor tells. */
export const readGemini: Reader = (screen) => {
  const area = findComposer(screen);
  if (!area) return readWithoutComposer(screen);
  const above = textBetween(screen, area.first - 6, area.first - 2);
  return { ...readComposer(screen, area, above), background: BACKGROUND.test(above) };
};

import type { ChangedFile } from '../../protocol/routes/worktrees';
import { revealed } from '../../protocol/text';

export interface Line {
  sign: '+' | '-' | ' ';
  /** Without tabs, and with control characters spelled out, so that they hide nothing. */
  text: string;
  /** Its number in the old and in the new file. In the one that lacks it, that of the next line. */
  old: number;
  new: number;
  /** The `@@` line before it, if it begins a hunk. */
  heading?: string;
  /** What git says after it, such as that the file lacks a final newline. */
  remark?: string;
}

/** One changed file, with the lines of all its hunks. */
export interface Patch {
  file: ChangedFile;
  lines: Line[];
  /** What there is to say besides the lines, such as a new mode. */
  remarks: string[];
}

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

export const shownText = (text: string) =>
  revealed(text.replace(/\r$/, '').replaceAll('\t', '    '));

export const numberOf = (line: Line) => (line.sign === '-' ? line.old : line.new);

export function parsePatch(file: ChangedFile): Patch {
  const lines: Line[] = [];
  const remarks = file.summary ? [file.summary] : [];
  let next: { old: number; new: number; heading?: string } | undefined;
  for (const raw of file.patch.split('\n')) {
    const sign = raw.charAt(0);
    const hunk = sign === '@' ? HUNK.exec(raw) : null;
    if (hunk) next = { old: Number(hunk[1]), new: Number(hunk[2]), heading: shownText(raw) };
    else if (next && (sign === '+' || sign === '-' || sign === ' ')) {
      lines.push({ sign, text: shownText(raw.slice(1)), ...next });
      next = { old: next.old + Number(sign !== '+'), new: next.new + Number(sign !== '-') };
    } else if (sign === '\\') Object.assign(lines.at(-1) ?? {}, { remark: raw.slice(2) });
    else {
      // A file that became a link has a second header.
      next = undefined;
      if (/^(old|new) mode /.test(raw)) remarks.push(raw);
    }
  }
  return { file, lines, remarks };
}

/** Of the indexes at which `fits` holds, the one whose line is nearest to a line number. */
export function nearest(lines: Line[], number: number, fits: (index: number) => boolean) {
  let best: { index: number; distance: number } | undefined;
  lines.forEach((line, index) => {
    const distance = Math.abs(numberOf(line) - number);
    if (distance < (best?.distance ?? Infinity) && fits(index)) best = { index, distance };
  });
  return best?.index;
}

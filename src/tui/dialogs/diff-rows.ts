// An agent's changes as rows of text.
import type { ChangedFile } from '../../protocol/routes/worktrees';
import { revealed } from '../../protocol/text';
import type { Span } from '../chrome/line';
import type { Tone } from '../chrome/theme';

const STATUS_TONES: Record<ChangedFile['status'], Tone> = {
  added: 'good',
  modified: 'warning',
  deleted: 'bad',
  renamed: 'accent',
};
const LINE_TONES: Record<string, Tone> = { '+': 'good', '-': 'bad', '@': 'accent', '\\': 'quiet' };

export interface DiffRow {
  spans: Span[];
  /** The index of the file that it belongs to. */
  file: number;
}

function fileRow({ status, path, from, added, removed }: ChangedFile, bold = false): Span[] {
  return [
    { text: `${status.charAt(0).toUpperCase()} `, tone: STATUS_TONES[status] },
    { text: from === null ? path : `${from} -> ${path}`, bold },
    { text: added ? ` +${added}` : '', tone: 'good' },
    { text: removed ? ` -${removed}` : '', tone: 'bad' },
  ];
}

/** The list of files, then each file's heading and hunks. A control character hides nothing. */
export function diffRows(files: ChangedFile[]): DiffRow[] {
  const list = files.map((changed) => ({ spans: fileRow(changed), file: -1 }));
  const bodies = files.flatMap((changed, file) => {
    const start = changed.patch.indexOf('\n@@');
    const hunks = start < 0 ? [] : changed.patch.slice(start + 1, -1).split('\n');
    const lines: Span[] = changed.summary
      ? [{ text: changed.summary, tone: 'quiet' }]
      : hunks.map((line) => ({
          text: revealed(line.replace(/\r$/, '').replaceAll('\t', '    ')),
          tone: LINE_TONES[line.charAt(0)],
        }));
    return [
      { spans: [], file: file - 1 },
      { spans: fileRow(changed, true), file },
      ...lines.map((span) => ({ spans: [span], file })),
    ];
  });
  return [...list, ...bodies];
}

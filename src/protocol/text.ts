import { stripVTControlCharacters } from 'node:util';

/** Bidirectional overrides reorder what is drawn after them, so they count as controls. */
const CONTROLS = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

const AGE_UNITS = [
  [86_400, 'd'],
  [3600, 'h'],
  [60, 'm'],
] as const;

/** Other people's text, safe to draw or print. Keeps line feeds and tabs. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(CONTROLS, (c) => ('\n\t'.includes(c) ? c : ''));
}

/** The same on one line, for borders, lists and errors. */
export function printableLine(text: string): string {
  return printable(text).replace(/[\n\t]+/g, ' ');
}

/** For text that a person is asked to approve: controls are spelled out, so that nothing is hidden. */
export function revealed(text: string): string {
  return text.replace(CONTROLS, (c) => (c === '\n' ? c : `<${c.charCodeAt(0).toString(16)}>`));
}

/** `1 file`, `2 files`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A length of time in its largest whole unit: `45s`, `3m`, `2h`, `6d`. */
export function formatAge(ms: number): string {
  const seconds = Math.max(0, ms) / 1000;
  const [length, unit] = AGE_UNITS.find(([each]) => seconds >= each) ?? [1, 's'];
  return `${Math.floor(seconds / length)}${unit}`;
}

/** Enough for any list, however long the line is. */
const FIRST_LINE = /\S.{0,499}/u;

/** The first line that is not blank, safe to draw. */
export function firstLine(text: string): string | null {
  return printableLine(FIRST_LINE.exec(text)?.[0] ?? '').trim() || null;
}

import { stripVTControlCharacters } from 'node:util';

/** Bidirectional overrides reorder what is drawn after them, so they count as controls. */
const CONTROLS = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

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

// Finds where one event ends. Input is a string with one byte in each character.
import { isUtf8 } from 'node:buffer';
import { ALT, type InputEvent, key } from './events';
import { KEY_OF_LETTER, LETTER_KEYS, TILDE_KEYS } from './key-table';
import { controlKey, csiEvent, mouseEvent } from './sequences';

/** `undefined` means that the input ends before the event does. */
export type Scanned = { length: number; event: InputEvent } | undefined;

// The repeats are bounded, so that a sequence which never ends cannot swallow the keyboard.
const CSI = /\[([ -?]{0,128})([@-~])?/y;
/** Two keys that break the rules of CSI: rxvt's with Shift, and F1 to F5 of the Linux console. */
const RXVT_SHIFTED = /\[(\d\d?)\$/y;
const CONSOLE_KEY = /\[\[([A-E]|$)/y;
const STRING = /(?:\]\d|P[>!01][|$+])[ -~\x80-\xff]{0,1024}(\x07|\x1b\\|\x1b$)?/y;
const STRING_OPENING = /(?:\]|P[>!01]?)$/y;
const SS3 = /O(\d?)(.?)/sy;

/** An X10 report adds this to each of its three numbers, to make them printable. */
export const X10_OFFSET = 32;

function matchAt(pattern: RegExp, input: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(input);
}

const escape = (): Scanned => ({ length: 1, event: key('Escape') });

/** With `last` set no more input is coming, so an opening such as `ESC [` is Alt and a key. */
export function scan(input: string, at: number, last: boolean): Scanned {
  if (input[at] !== '\x1b') return scanCharacter(input, at, last);
  if (at + 1 === input.length) return last ? escape() : undefined;
  if (input[at + 1] === '\x1b') return scanAfterEscape(input, at, last);

  const sequence = scanSequence(input, at);
  if (sequence !== 'none' && (sequence || !last)) return sequence;
  const next = scanCharacter(input, at + 1, last);
  if (!next) return undefined;
  if (next.event.type !== 'key') return escape();
  return { length: next.length + 1, event: key(next.event.name, next.event.mods | ALT) };
}

/** rxvt and Terminal.app send Alt with an arrow as ESC and the arrow. Before anything else it is Esc. */
function scanAfterEscape(input: string, at: number, last: boolean): Scanned {
  const next = at + 2 === input.length ? undefined : scanSequence(input, at + 1);
  if (!next && !last) return undefined;
  if (typeof next !== 'object' || next.event.type !== 'key') return escape();
  const { name, mods } = next.event;
  if (!LETTER_KEYS.has(name) && !TILDE_KEYS.has(name)) return escape();
  return { length: next.length + 1, event: key(name, mods | ALT) };
}

function scanCharacter(input: string, at: number, last: boolean): Scanned {
  const lead = input.charCodeAt(at);
  if (lead < 0x20 || lead === 0x7f) return { length: 1, event: controlKey(lead) };
  if (lead < 0x80) return { length: 1, event: key(input.charAt(at)) };
  const length = Math.clz32(~(lead << 24));
  const part = input.slice(at, at + length);
  if (!last && part.length < length && /^[\xc2-\xf4][\x80-\xbf]*$/.test(part)) return undefined;
  const bytes = Buffer.from(part, 'latin1');
  if (isUtf8(bytes)) return { length, event: key(bytes.toString()) };
  return { length: 1, event: { type: 'byte', value: lead } };
}

function scanSequence(input: string, at: number): Scanned | 'none' {
  const [rxvt, code = ''] = matchAt(RXVT_SHIFTED, input, at + 1) ?? [];
  if (rxvt) return { length: rxvt.length + 1, event: csiEvent(code, '$') };
  const [, letter] = matchAt(CONSOLE_KEY, input, at + 1) ?? [];
  if (letter === '') return undefined;
  if (letter) return { length: 4, event: key(`F${'ABCDE'.indexOf(letter) + 1}`) };

  const csi = matchAt(CSI, input, at + 1);
  if (csi) {
    const [whole, parameters = '', final] = csi;
    const length = whole.length + 1;
    if (final === 'M' && !parameters) return scanX10Mouse(input, at);
    if (final) return { length, event: csiEvent(parameters, final) };
    if (at + length === input.length) return undefined;
    return parameters ? reply(input, at, length) : 'none';
  }

  const ss3 = matchAt(SS3, input, at + 1);
  if (ss3) {
    const [whole, modifiers, final] = ss3;
    if (!final) return undefined;
    // rxvt's arrows with Ctrl.
    if (/^O[a-d]$/.test(whole)) return { length: 3, event: csiEvent('1;5', final.toUpperCase()) };
    if (!KEY_OF_LETTER.has(final)) return 'none';
    return { length: whole.length + 1, event: csiEvent(`1;${modifiers}`, final) };
  }

  const string = matchAt(STRING, input, at + 1);
  if (!string) return matchAt(STRING_OPENING, input, at + 1) ? undefined : 'none';
  const length = string[0].length + 1;
  const open = string[1] === '\x1b' || (!string[1] && at + length === input.length);
  return open ? undefined : reply(input, at, length);
}

function scanX10Mouse(input: string, at: number): Scanned {
  if (input.length < at + 6) return undefined;
  const field = (index: number) => (input.charCodeAt(at + 3 + index) - X10_OFFSET) & 0xff;
  return { length: 6, event: mouseEvent(field(0), field(1), field(2), false) };
}

function reply(input: string, at: number, length: number): Scanned {
  return { length, event: { type: 'reply', sequence: input.slice(at, at + length) } };
}

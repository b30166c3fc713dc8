// Finds where one event ends. Input is a string with one byte in each character.
import { isUtf8 } from 'node:buffer';
import { ALT, type InputEvent, key } from './events';
import { KEY_OF_LETTER } from './key-table';
import { controlKey, csiEvent, mouseEvent } from './sequences';

/** `undefined` means that the input ends before the event does. */
export type Scanned = { length: number; event: InputEvent } | undefined;

// The repeats are bounded, so that a sequence which never ends cannot swallow the keyboard.
const CSI = /\[([ -?]{0,128})([@-~])?/y;
const STRING = /(?:\]\d|P[>!01][|$+])[ -~\x80-\xff]{0,1024}(\x07|\x1b\\|\x1b$)?/y;
const STRING_OPENING = /(?:\]|P[>!01]?)$/y;
const SS3 = /O(\d?)(.?)/sy;

/** An X10 report adds this to each of its three numbers, to make them printable. */
export const X10_OFFSET = 32;

function matchAt(pattern: RegExp, input: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(input);
}

/** With `last` set no more input is coming, so an opening such as `ESC [` is Alt and a key. */
export function scan(input: string, at: number, last: boolean): Scanned {
  if (input[at] !== '\x1b') return scanCharacter(input, at, last);
  const escape = { length: 1, event: key('Escape') };
  if (at + 1 === input.length) return last ? escape : undefined;
  // Esc and then a sequence, or Esc and then the prefix, are far likelier than Alt with either.
  if (/[\x1b-\x1f]/.test(input.charAt(at + 1))) return escape;

  const sequence = scanSequence(input, at);
  if (sequence !== 'none' && (sequence || !last)) return sequence;
  const next = scanCharacter(input, at + 1, last);
  if (!next) return undefined;
  if (next.event.type !== 'key') return escape;
  return { length: next.length + 1, event: key(next.event.name, next.event.mods | ALT) };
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

import { MIB } from '../protocol/limits';

const BEL = 0x07;
const CAN = 0x18;
const SUB = 0x1a;
const ESC = 0x1b;
const CSI = 0x5b;
const OSC = 0x5d;
/** What follows ESC to open an OSC, DCS, SOS, PM or APC string. */
const STRING_OPENERS = [OSC, 0x50, 0x58, 0x5e, 0x5f];
const STRING_ENDINGS = [ESC, CAN, SUB];
const OSC_ENDINGS = [...STRING_ENDINGS, BEL];

/** Room for an OSC 52 copy of 1.5 MiB. A longer string is dropped, up to its terminator. */
export const MAX_STRING_BYTES = 2 * MIB;
/** Far more than the 32 parameters that a control sequence can have. */
const MAX_CONTROL_BYTES = 1024;

const NOTHING = Buffer.alloc(0);

type Held =
  | { kind: 'short'; bytes: Buffer }
  /** In pieces, so that a long string is neither copied nor searched again on every read. */
  | { kind: 'string'; opener: number; pieces: Buffer[]; length: number };

/** Cuts a program's output only between characters and between escape sequences. */
export class WholeSequences {
  private held: Held = { kind: 'short', bytes: NOTHING };

  /** Returns what is whole so far, and holds back the rest. */
  take(data: Buffer): Buffer {
    const bytes = this.afterHeld(data);
    if (!bytes) return NOTHING;
    const cut = wholeLength(bytes);
    const rest = cut === bytes.length ? NOTHING : Buffer.from(bytes.subarray(cut));
    const opener = rest[0] === ESC ? (rest[1] ?? 0) : 0;
    this.held =
      STRING_OPENERS.includes(opener) && rest.at(-1) !== ESC
        ? { kind: 'string', opener, pieces: [rest], length: rest.length }
        : { kind: 'short', bytes: rest };
    return cut === bytes.length ? bytes : bytes.subarray(0, cut);
  }

  /** What is held back. Of a string that is being dropped, only its opening. */
  get unfinished(): Buffer[] {
    const { held } = this;
    if (held.kind === 'short') return [held.bytes];
    return held.pieces.length ? held.pieces : [Buffer.of(ESC, held.opener)];
  }

  /** The held bytes and then `data`, or nothing while a string goes on. */
  private afterHeld(data: Buffer): Buffer | undefined {
    const { held } = this;
    if (held.kind === 'short') return held.bytes.length ? Buffer.concat([held.bytes, data]) : data;
    const end = stringEnd(held.opener, data, 0, data.length);
    held.length += end;
    if (held.length > MAX_STRING_BYTES) held.pieces = [];
    if (end < data.length) {
      if (held.pieces.length) return Buffer.concat([...held.pieces, data]);
      return data.subarray(data[end] === ESC ? end : end + 1);
    }
    if (held.pieces.length) held.pieces.push(Buffer.from(data));
    return undefined;
  }
}

/** ESC ends whatever came before it, so only the last one can open something unfinished. */
function wholeLength(bytes: Buffer): number {
  const end = bytes.length;
  const last = bytes.lastIndexOf(ESC);
  if (last < 0 || isFinished(bytes, last, end)) return wholeCharacters(bytes);
  if (last < end - 1 || last === 0) return last;
  // A final ESC may be the first half of a string's terminator.
  const before = bytes.lastIndexOf(ESC, last - 1);
  return before >= 0 && !isFinished(bytes, before, last) ? before : last;
}

function isFinished(bytes: Buffer, start: number, end: number): boolean {
  if (start + 1 === end) return false;
  const opener = bytes[start + 1] ?? 0;
  if (STRING_OPENERS.includes(opener)) return stringEnd(opener, bytes, start + 2, end) < end;
  if (end - start > MAX_CONTROL_BYTES) return true;
  const lowestFinal = opener === CSI ? 0x40 : 0x30;
  for (let at = start + (opener === CSI ? 2 : 1); at < end; at++) {
    const byte = bytes[at] ?? 0;
    if ((byte >= lowestFinal && byte !== 0x7f) || byte === CAN || byte === SUB) return true;
  }
  return false;
}

/** Where the byte that ends a string is, or `end`. */
function stringEnd(opener: number, bytes: Buffer, start: number, end: number): number {
  let rest = bytes.subarray(start, end);
  for (const byte of opener === OSC ? OSC_ENDINGS : STRING_ENDINGS) {
    const at = rest.indexOf(byte);
    if (at >= 0) rest = rest.subarray(0, at);
  }
  return start + rest.length;
}

/** Each string in whole output that is longer than `least`: where its ESC is, and the byte that ends it. */
export function* longStrings(bytes: Buffer, least: number): Generator<[number, number]> {
  for (let at = 0; (at = bytes.indexOf(ESC, at)) >= 0 && bytes.length - at > least; at++) {
    const opener = bytes[at + 1] ?? 0;
    if (!STRING_OPENERS.includes(opener)) continue;
    const end = stringEnd(opener, bytes, at + 2, bytes.length);
    if (end - at > least) yield [at, end];
  }
}

function wholeCharacters(bytes: Buffer): number {
  const end = bytes.length;
  for (let at = end - 1; at >= Math.max(0, end - 3); at--) {
    const byte = bytes[at] ?? 0;
    if (byte < 0x80) break;
    // The leading ones of a character's first byte count its bytes.
    if (byte >= 0xc0) return at + Math.clz32(~byte << 24) > end ? at : end;
  }
  return end;
}

// The one width table of the broker and the TUI. An emoji sequence is one cluster of two cells,
// which is what the agents assume when they lay out their screens.
import { eastAsianWidth } from 'get-east-asian-width';

const NARROW = 1;
const WIDE = 2;
const MARK = 3;
const KIND = 3;
const PICTOGRAPH = 4;
/** Takes its emoji form, which is wide, when U+FE0F follows. */
const EMOJI = 8;

const JOINER = 0x200d;
const EMOJI_SELECTOR = 0xfe0f;
const isFlagLetter = (code: number) => code >= 0x1f1e6 && code <= 0x1f1ff;
const isSkinTone = (code: number) => code >= 0x1f3fb && code <= 0x1f3ff;

/** Filled as characters are met. Pages that are never touched take no memory. */
const classes = new Uint8Array(0x110000);

function classOf(code: number): number {
  return classes[code] || (classes[code] = classify(code));
}

function classify(code: number): number {
  const character = String.fromCodePoint(code);
  // The ranges are the vowels and finals of decomposed Hangul.
  if (/[\p{Mn}\p{Me}\p{Cf}\u1160-\u11ff\ud7b0-\ud7ff]/u.test(character)) return MARK;
  return (
    eastAsianWidth(code) |
    (/\p{Extended_Pictographic}/u.test(character) ? PICTOGRAPH : 0) |
    (/\p{Emoji}/u.test(character) ? EMOJI : 0)
  );
}

// The state of a cluster. Bit 0 says that the character joined the one before, and bits 1 and 2
// are the width so far, which is where the emulator looks for it to repeat a character.
const JOINED = 1;
const AFTER_PICTOGRAPH = 1 << 3;
const AFTER_EMOJI = 1 << 4;
const AFTER_JOINER = 1 << 5;
const AFTER_FLAG_LETTER = 1 << 6;
const LENGTH_SHIFT = 7;

/** The longest emoji has 10 code points. The rest of a longer run of marks is dropped. */
const MAX_CLUSTER_LENGTH = 16;

export const clusterWidth = (state: number) => (state >> 1) & 3;
export const hasJoined = (state: number) => (state & JOINED) !== 0;

/** Whether a character is left out: a mark with nothing to join, or one too many. */
export function isDropped(state: number): boolean {
  return clusterWidth(state) === 0 || state >> LENGTH_SHIFT >= MAX_CLUSTER_LENGTH;
}

/** The state after `code`, given the state after the character before it, or 0. */
export function nextClusterState(code: number, before: number): number {
  const traits = classOf(code);
  const kind = traits & KIND;
  const joined = (((before >> LENGTH_SHIFT) + 1) << LENGTH_SHIFT) | JOINED;
  if (kind === MARK) {
    const widened = code === EMOJI_SELECTOR && before & AFTER_EMOJI;
    const pictograph = before & AFTER_PICTOGRAPH;
    const joiner = code === JOINER && pictograph ? AFTER_JOINER : 0;
    return joined | ((widened ? WIDE : clusterWidth(before)) << 1) | pictograph | joiner;
  }
  if (
    (before & AFTER_JOINER && traits & PICTOGRAPH) ||
    (before & AFTER_PICTOGRAPH && isSkinTone(code))
  ) {
    return joined | (WIDE << 1) | AFTER_PICTOGRAPH;
  }
  if (isFlagLetter(code)) {
    return before & AFTER_FLAG_LETTER ? joined | (WIDE << 1) : (NARROW << 1) | AFTER_FLAG_LETTER;
  }
  return (
    (kind << 1) | (traits & PICTOGRAPH ? AFTER_PICTOGRAPH : 0) | (traits & EMOJI ? AFTER_EMOJI : 0)
  );
}

export interface Cluster {
  chars: string;
  width: number;
}

/** Splits text as a screen would, one cluster to a cell. Control characters are left out. */
export function clustersOf(text: string): Cluster[] {
  const clusters: Cluster[] = [];
  let state = 0;
  for (const character of text.replace(/\p{Cc}/gu, '')) {
    const next = nextClusterState(character.codePointAt(0) ?? 0, state);
    if (isDropped(next)) continue;
    state = next;
    const start = hasJoined(state) ? (clusters.pop()?.chars ?? '') : '';
    clusters.push({ chars: start + character, width: clusterWidth(state) });
  }
  return clusters;
}

/** Whether two clusters become one when nothing is written between them, as two flag letters do. */
export function wouldJoin(left: string, right: string): boolean {
  const emoji = classOf(right.codePointAt(0) ?? 0) & (PICTOGRAPH | EMOJI);
  return emoji !== 0 && left !== '' && clustersOf(left + right)[0]?.chars !== left;
}

export function textWidth(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  return clustersOf(text).reduce((sum, cluster) => sum + cluster.width, 0);
}

/**
 * Whether terminals may disagree with us on the width of this character. They agree on
 * alphabets, on CJK, and on the punctuation, lines, blocks and braille that interfaces draw with.
 */
export function isDisputed(code: number): boolean {
  if (code < 0x530) return false;
  if (code >= 0x2010 && code <= 0x2027) return false;
  if (code >= 0x2500 && code <= 0x25fc) return false;
  if (code >= 0x2800 && code <= 0x28ff) return false;
  if (code >= 0x3041 && code <= 0x30ff) return false;
  return !(code >= 0x4e00 && code <= 0x9fa5) && !(code >= 0xac00 && code <= 0xd7a3);
}

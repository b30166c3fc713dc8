import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Splicer } from '../../../../src/broker/hosts/relay/splicer';

const token = fc.constantFrom(
  'a',
  'é',
  '日',
  '🚀',
  '\n',
  '\x1b[38;5;200m',
  '\x1b]0;tïtle\x07',
  '\x1b7',
);
const tokens = fc.array(token, { minLength: 1, maxLength: 40 });
const lengths = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 });

/** The frames of Relay for reads of these lengths: whole characters, and the offset of the read. */
function framesOf(text, reads) {
  const bytes = Buffer.from(text);
  const decoder = new TextDecoder();
  const frames = [];
  for (let offset = 0, at = 0; offset < bytes.length; at++) {
    const read = bytes.subarray(offset, offset + reads[at % reads.length]);
    offset += read.length;
    const chunk = decoder.decode(read, { stream: true });
    if (chunk) frames.push({ chunk, offset });
  }
  return frames;
}

test('the stream goes on from the start of the character or sequence that a snapshot cuts', () => {
  fc.assert(
    fc.property(tokens, lengths, fc.nat(), fc.nat(), (stream, reads, cut, early) => {
      const frames = framesOf(stream.join(''), reads);
      const offset = cut % Buffer.byteLength(stream.join(''));
      const splicer = new Splicer();
      splicer.expectsSnapshot = true;
      for (const frame of frames.splice(0, early % (frames.length + 1))) splicer.push(frame);
      const drawn = [splicer.splice(offset), ...frames.map((frame) => splicer.push(frame))];

      let end = 0;
      const unseen = stream.filter((part) => (end += Buffer.byteLength(part)) > offset);
      expect(drawn.join('')).toBe(unseen.join(''));
    }),
  );
});

test('a whole stream has no gap, and a dropped frame is found, however short', () => {
  fc.assert(
    fc.property(tokens, lengths, fc.nat(), (parts, reads, pick) => {
      const push = (frames, splicer = new Splicer()) => frames.map((frame) => splicer.push(frame));
      const frames = framesOf(parts.join(''), reads);
      expect(push(frames).join('')).toBe(parts.join(''));

      const { offset } = frames.at(-1);
      frames.push({ chunk: '.', offset: offset + 1 }, { chunk: '.', offset: offset + 2 });
      frames.splice(pick % (frames.length - 2), 1);
      expect(push(frames)).toContain('gap');
    }),
  );
});

test('bytes that are not UTF-8, which Relay replaces with longer ones, are no gap', () => {
  const splicer = new Splicer();
  const drawn = [
    splicer.push({ chunk: 'a\ufffd\ufffd', offset: 3 }),
    splicer.push({ chunk: 'b', offset: 4 }),
  ];
  expect([drawn.join(''), splicer.position]).toEqual(['a\ufffd\ufffdb', 4]);
});

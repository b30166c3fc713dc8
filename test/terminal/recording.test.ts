import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AgentsError } from '../../src/protocol/errors';
import { parseRecording } from '../../src/terminal/recording';

const HEADER = '{"version":2,"width":80,"height":24}';
const LINES = [HEADER, '[0.1,"o","hi"]', '[0.2,"r","40x10"]', '[0.3,"x","0"]', '[0.4,"m","label"]'];
const withoutLines = ({ size, events }) => ({
  size,
  events: events.map((event) => ({ ...event, line: 0 })),
});

test('events are read, and unknown codes are skipped', () => {
  expect(parseRecording(LINES.join('\n'))).toEqual({
    size: { cols: 80, rows: 24 },
    events: [
      { time: 0.1, line: 2, type: 'output', data: 'hi' },
      { time: 0.2, line: 3, type: 'resize', size: { cols: 40, rows: 10 } },
      { time: 0.4, line: 5, type: 'marker', data: 'label' },
    ],
  });
});

test('version 3 gives the same, from intervals and with comments', () => {
  const header = '{"version":3,"term":{"cols":80,"rows":24,"type":"xterm"}}';
  const events = LINES.slice(1).map((line) => line.replace(/0\.\d/, '0.1'));
  expect(withoutLines(parseRecording([header, '# a comment', ...events].join('\n')))).toEqual(
    withoutLines(parseRecording(LINES.join('\n'))),
  );
});

test('a byte order mark, CRLF and blank lines change nothing', () => {
  expect(withoutLines(parseRecording(`\ufeff${LINES.join('\r\n\r\n')}\r\n`))).toEqual(
    withoutLines(parseRecording(LINES.join('\n'))),
  );
});

test.each([
  ['\n', 'a.cast is empty'],
  ['null', 'a.cast, line 1: not the header of an asciicast v2 or v3 file'],
  ['{"version":3,"width":80,"height":24}', 'line 1: bad screen size'],
  [
    '{"version":2,"width":5000,"height":24}',
    'line 1: bad screen size: a screen has at most 1000x500',
  ],
  [`${HEADER}\n\n[0.1,"o"`, 'line 3: not valid JSON'],
  [`${HEADER}\n{"o":1}`, 'line 2: an event must be [time, code, text]'],
  [`${HEADER}\n[0,"r","wide"]`, 'line 2: a resize must be COLSxROWS'],
  [`${HEADER}\n[0,"r","0x0"]`, 'line 2: bad screen size'],
])('%j is refused', (text, message) => {
  expect(() => parseRecording(text, 'a.cast')).toThrow(message);
});

test('any input gives a recording or an error of ours', () => {
  const line = fc.oneof(
    fc.constantFrom(...LINES),
    fc.json(),
    fc.string(),
    fc
      .tuple(fc.jsonValue(), fc.constantFrom('o', 'r', 'constructor'), fc.jsonValue())
      .map((event) => JSON.stringify(event)),
  );
  fc.assert(
    fc.property(fc.boolean(), fc.array(line), (headed, lines) => {
      let result;
      try {
        result = parseRecording([headed ? HEADER : '', ...lines].join('\n'));
      } catch (error) {
        return error instanceof AgentsError;
      }
      return result.size.cols === 80;
    }),
  );
});

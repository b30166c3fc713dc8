import { Screen } from '../../src/terminal/screen';
import { atLeast, fieldOf, median, mediansOf, type Section } from '../figures';
import { logLine } from '../lines.js';

const ROWS = 10_000;
const TRIES = 15;
/** What one read of a PTY gives. */
const READ_BYTES = 4096;
/** Two runs of the same work differ by about this much. */
const NOISE = 0.95;

/** In this process, since a pane fills its scrollback too quickly for the start to be timed from outside. */
function speed(coloured: boolean, full: boolean): number {
  const bytes = Buffer.from(
    Array.from({ length: ROWS }, (_, n) => `${logLine(n, coloured)}\r\n`).join(''),
  );
  const times = Array.from({ length: TRIES }, () => {
    const screen = new Screen({
      size: { cols: 200, rows: 50 },
      scrollback: ROWS,
      onReply: () => {},
    });
    if (full) screen.write(bytes);
    const start = performance.now();
    for (let at = 0; at < bytes.length; at += READ_BYTES)
      screen.write(bytes.subarray(at, at + READ_BYTES));
    return performance.now() - start;
  });
  return bytes.length / 1000 / median(times);
}

export const scrollback: Section = {
  name: 'scrollback',
  about: `how fast a 200x50 screen takes in lines, with its ${ROWS} rows of history empty and full`,
  async run({ runs }) {
    const measure = (full: boolean) => () => ({
      plain: speed(false, full),
      coloured: speed(true, full),
    });
    const results = await mediansOf(runs, { empty: measure(false), full: measure(true) });
    return ['plain', 'coloured'].map((field) => {
      const values = fieldOf(results, field);
      const goal = atLeast(values.full, NOISE * values.empty, `${NOISE} x empty`);
      return { name: `Lines, ${field}`, unit: 'MB/s', values, goal };
    });
  },
};

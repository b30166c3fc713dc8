import { MAX_SCROLLBACK_ROWS } from '../../src/protocol/limits';
import { Screen } from '../../src/terminal/screen';
import { atMost, fieldOf, mediansOf, type Section } from '../figures';
import { logLine } from '../lines.js';

const SIZE = { cols: 200, rows: 50 };
const LATER_SIZES = [{ cols: 66, rows: 15 }, { cols: 2, rows: 1 }, SIZE];
/** What one read of a PTY gives. */
const READ_BYTES = 4096;

/** The longest of these steps, each of which keeps every other pane waiting. */
function longest(steps: (() => unknown)[]): number {
  const time = (step: () => unknown) => {
    const start = performance.now();
    step();
    return performance.now() - start;
  };
  return Math.max(...steps.map(time));
}

function resizing(line: (n: number) => string): number {
  const screen = new Screen({ size: SIZE, scrollback: MAX_SCROLLBACK_ROWS });
  for (let n = 0; n < MAX_SCROLLBACK_ROWS; n++) screen.write(`${line(n)}\r\n`);
  return longest(LATER_SIZES.map((size) => () => screen.resize(size)));
}

function longString(opening: string): number {
  const screen = new Screen({ size: SIZE, scrollback: 0 });
  const bytes = Buffer.from(`\x1b]${opening}${'QUJD'.repeat(450_000)}\x07`);
  const read = (index: number) => bytes.subarray(index * READ_BYTES, (index + 1) * READ_BYTES);
  const length = Math.ceil(bytes.length / READ_BYTES);
  return longest(Array.from({ length }, (_, index) => () => screen.write(read(index))));
}

const WORK = {
  [`Resize with ${MAX_SCROLLBACK_ROWS} rows of history`]: () => resizing((n) => logLine(n, true)),
  'The same, in Japanese': () => resizing((n) => `${n} ${'日本語の行 '.repeat(12)}`),
  'A copy of 1.8 MB, by OSC 52': () => longString('52;c;'),
  'An image of 1.8 MB, by OSC 1337': () => longString('1337;File=:'),
};

export const stalls: Section = {
  name: 'stalls',
  about: 'the longest that one screen keeps the broker from all others',
  async run({ runs }) {
    const measure = () =>
      Object.fromEntries(Object.entries(WORK).map(([name, work]) => [name, work()]));
    const results = await mediansOf(runs, { agents: measure });
    return Object.keys(WORK).map((name) => {
      const values = fieldOf(results, name);
      return { name, unit: 'ms', values, goal: atMost(values.agents, 50) };
    });
  },
};

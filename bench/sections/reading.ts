import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { findKind } from '../../src/kinds';
import { readingsAtMarkers } from '../../src/kinds/replay';
import { parseRecording } from '../../src/terminal/recording';
import { atMost, fieldOf, median, mediansOf, quantile, type Section } from '../figures';
import { SIZE } from '../watched-terminal';

const FIXTURES = new URL('../../fixtures/', import.meta.url);
const KINDS = {
  claude: /^claude.*wide/,
  codex: /^codex.*wide/,
  gemini: /^gemini.*wide/,
  opencode: /^opencode.*wide/,
  shell: /^(bash|zsh|fish)/,
};
/** Their recordings are in another set. */
const MORE_KINDS = ['kilo', 'qwen', 'pi', 'copilot', 'cline', 'crush', 'cn'];
const TRIES = 50;

/** At every marker of the kind's recordings, replayed on a screen of 200x50. */
function measure(name: string, files: RegExp, set: string) {
  const folder = new URL(`${set}/`, FIXTURES);
  const kind = findKind(name, {});
  const times: number[] = [];
  const read: typeof kind.read = (screen, ...rest) => {
    for (let i = 0; i < TRIES; i++) {
      // As after real output, no row is still at hand from the last reading.
      screen.write('');
      const start = performance.now();
      kind.read(screen, ...rest);
      times.push(performance.now() - start);
    }
    return kind.read(screen, ...rest);
  };
  for (const file of readdirSync(folder).filter((file) => files.test(file))) {
    const bytes = readFileSync(new URL(file, folder));
    const { events } = parseRecording(String(file.endsWith('.gz') ? gunzipSync(bytes) : bytes));
    readingsAtMarkers(
      { size: SIZE, events: events.filter(({ type }) => type !== 'resize') },
      { ...kind, read },
    );
  }
  return { median: median(times), p95: quantile(times, 0.95) };
}

export const reading: Section = {
  name: 'reading',
  about: 'one reading of the input line on a 200x50 screen',
  async run({ runs }) {
    const measures = [
      ...Object.entries(KINDS).map(([name, files]) => [
        name,
        () => measure(name, files, 'recordings'),
      ]),
      ...MORE_KINDS.map((name) => [
        name,
        () => measure(name, new RegExp(`^${name}-.*130x`), 'more-recordings/d'),
      ]),
    ];
    const results = await mediansOf(runs, Object.fromEntries(measures));
    return ['median', 'p95'].map((field) => {
      const values = fieldOf(results, field);
      return {
        name: `Reading, ${field}`,
        unit: 'ms',
        values,
        goal: atMost(Math.max(...Object.values(values)), 0.5),
      };
    });
  },
};

import { readdirSync, readFileSync } from 'node:fs';
import { findKind } from '../../src/kinds';
import { readingsAtMarkers } from '../../src/kinds/replay';
import { parseRecording } from '../../src/terminal/recording';
import { atMost, fieldOf, median, mediansOf, quantile, type Section } from '../figures';
import { SIZE } from '../watched-terminal';

const FOLDER = new URL('../../fixtures/recordings/', import.meta.url);
const KINDS = {
  claude: /^claude.*wide/,
  codex: /^codex.*wide/,
  gemini: /^gemini.*wide/,
  opencode: /^opencode.*wide/,
  shell: /^(bash|zsh|fish)/,
};
const TRIES = 50;

/** At every marker of the kind's recordings, replayed on a screen of 200x50. */
function measure(name: string, files: RegExp) {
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
  for (const file of readdirSync(FOLDER).filter((file) => files.test(file))) {
    const { events } = parseRecording(readFileSync(new URL(file, FOLDER), 'utf8'));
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
    const measures = Object.entries(KINDS).map(([name, files]) => [
      name,
      () => measure(name, files),
    ]);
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

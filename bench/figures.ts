export interface Effort {
  /** Each figure is the median of this many runs. */
  runs: number;
  /** How long a run watches one kind of work. */
  seconds: number;
  /** The flags that asked for this effort. With `--quick`, a section may also be smaller. */
  flags: string[];
}

export interface Figure {
  name: string;
  unit: string;
  /** By column, such as the program that was measured. */
  values: Record<string, number | undefined>;
  /** `met` is undefined when a figure that the goal needs is missing. */
  goal?: { text: string; met?: boolean };
}

/** A part of the benchmark: one file in sections/, and one entry in main.ts. */
export interface Section {
  name: string;
  about: string;
  run(effort: Effort): Promise<Figure[]>;
}

export function quantile(samples: number[], fraction: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil(fraction * samples.length) - 1];
}

export const median = (samples: number[]) => quantile(samples, 0.5);

type Sample = Record<string, number>;

/** The median of each field, by measure. The measures take turns, so that they share any drift of the machine. */
export async function mediansOf(
  runs: number,
  measures: Record<string, () => Promise<Sample> | Sample>,
): Promise<Record<string, Sample>> {
  const samples = Object.fromEntries(Object.keys(measures).map((name) => [name, [] as Sample[]]));
  for (let run = 1; run <= runs; run++) {
    for (const [name, measure] of Object.entries(measures)) {
      console.error(`${name}, run ${run} of ${runs}`);
      samples[name].push(await measure());
    }
  }
  const medians = (list: Sample[]) =>
    Object.fromEntries(
      Object.keys(list[0]).map((field) => [field, median(list.map((sample) => sample[field]))]),
    );
  return Object.fromEntries(Object.entries(samples).map(([name, list]) => [name, medians(list)]));
}

/** One field of `mediansOf`, as the values of a figure. */
export function fieldOf(results: Record<string, Sample>, field: string): Figure['values'] {
  return Object.fromEntries(Object.entries(results).map(([name, sample]) => [name, sample[field]]));
}

export function atMost(value: number, limit: number, text = `${limit}`): Figure['goal'] {
  return { text: `at most ${text}`, met: Number.isNaN(limit) ? undefined : value <= limit };
}

export function atLeast(value: number, limit: number, text = `${limit}`): Figure['goal'] {
  return { text: `at least ${text}`, met: Number.isNaN(limit) ? undefined : value >= limit };
}

/** As Markdown, which also reads well in a terminal. */
export function table(figures: Figure[]): string {
  const columns = [...new Set(figures.flatMap(({ values }) => Object.keys(values)))];
  const number = (value?: number) =>
    value === undefined
      ? ''
      : String(value >= 100 ? Math.round(value) : Number(value.toPrecision(3)));
  const rows = [
    ['Figure', ...columns, 'Goal', 'Met'],
    ...figures.map(({ name, unit, values, goal }) => [
      `${name} (${unit})`,
      ...columns.map((column) => number(values[column])),
      goal?.text ?? '',
      goal ? (goal.met === undefined ? 'unknown' : goal.met ? 'yes' : 'NO') : '',
    ]),
  ];
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  rows.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  return rows
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
    .join('\n');
}

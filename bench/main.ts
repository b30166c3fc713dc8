import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { type Section, table } from './figures';
import { disposeWorkspaces } from './workspace';
import { checkpoint } from './sections/checkpoint';
import { floor } from './sections/floor';
import { growth } from './sections/growth';
import { events, history } from './sections/history';
import { race } from './sections/race';
import { reading } from './sections/reading';
import { release } from './sections/release';
import { remote } from './sections/remote';
import { review } from './sections/review';
import { scrollback } from './sections/scrollback';
import { search } from './sections/search';
import { sidebar } from './sections/sidebar';
import { hook, shells } from './sections/hook';
import { tmuxHost } from './sections/tmux-host';
import { stalls } from './sections/stalls';
import { startup } from './sections/startup';
import { takeover } from './sections/takeover';

const SECTIONS: Section[] = [
  race,
  floor,
  growth,
  sidebar,
  scrollback,
  stalls,
  reading,
  release,
  startup,
  takeover,
  hook,
  shells,
  search,
  events,
  history,
  checkpoint,
  review,
  remote,
  tmuxHost,
];

function usage(problem: string): never {
  const list = SECTIONS.map(({ name, about }) => `  ${name.padEnd(12)}${about}`).join('\n');
  console.error(
    `${problem}\nUsage: npm run bench -- [--once | --quick] [--json] [SECTION...]\n${list}`,
  );
  process.exit(2);
}

function readArguments() {
  try {
    return parseArgs({
      options: { once: { type: 'boolean' }, quick: { type: 'boolean' }, json: { type: 'boolean' } },
      allowPositionals: true,
    });
  } catch (error) {
    return usage(error.message);
  }
}

const { values, positionals } = readArguments();
const chosen = positionals.map(
  (name) =>
    SECTIONS.find((section) => section.name === name) ?? usage(`There is no section "${name}".`),
);
if (process.platform !== 'linux')
  usage('The benchmark reads CPU time from /proc, so it needs Linux.');
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.once(signal, () => disposeWorkspaces().finally(() => process.exit(1)));
}

const flags = ['once', 'quick'].filter((name) => values[name]).map((name) => `--${name}`);
const effort = { runs: flags.length > 0 ? 1 : 3, seconds: values.quick ? 2 : 8, flags };
// With --json, stdout has one line for each section: its figures.
const say = values.json ? () => {} : console.log;
say(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}, median of ${effort.runs}`);
for (const section of chosen.length ? chosen : SECTIONS) {
  say(`\n## ${section.name}: ${section.about}\n`);
  try {
    console.log((values.json ? JSON.stringify : table)(await section.run(effort)));
  } catch (error) {
    console.error(`${section.name} failed:`, error);
    process.exitCode = 1;
  }
}

// Prints 30 coloured lines a second to each terminal that is named, as one process for all of them.
import { constants, openSync, writeSync } from 'node:fs';
import { logLine } from './lines.js';

const PERIOD_MS = 1000 / 30;
const terminals = process.argv
  .slice(2)
  .map((path) => openSync(path, constants.O_WRONLY | constants.O_NOCTTY));
const start = performance.now();
let written = 0;

// The terminals take turns, since separate programs do not print in step.
setInterval(() => {
  const due = ((performance.now() - start) / PERIOD_MS) * terminals.length;
  for (; written < due; written++) {
    const pane = written % terminals.length;
    writeSync(
      terminals[pane],
      `${logLine(Math.floor(written / terminals.length) + pane * 7919, true)}\n`,
    );
  }
}, PERIOD_MS / 8);

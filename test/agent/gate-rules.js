// Shows that the simulation can fail: takes each rule out of the gate in turn, and expects a broken promise.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const GATE = new URL('../../src/agent/gate.ts', import.meta.url);
const MAX_RUNS = 1000;
/** By the start of each rule's condition. */
const RULES = [
  'message.paused) return',
  'barred)',
  'wrong)',
  "composer === 'dialog')",
  "activity === 'blocked'",
  "activity === 'starting')",
  '!message.aroundDraft',
  '!restorableDraft(',
  "composer === 'none')",
  'isBusy) return',
  'isReported)',
  "keys !== 'none')",
  'hidesText(state)',
  'clears &&',
  'now < turns.dueUntil)',
  'expectsStop(state, now) &&',
];

async function simulationWithout(rule) {
  const source = readFileSync(GATE, 'utf8');
  const start = source.indexOf(`if (${rule}`);
  if (start < 0) throw new Error(`the gate has no rule "${rule}"`);
  const contents = `${source.slice(0, start)}if (false) ${source.slice(start)}`;
  const setup = (bundler) =>
    bundler.onLoad({ filter: /agent.gate\.ts$/ }, () => ({ contents, loader: 'ts' }));
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL('simulation.ts', import.meta.url))],
    ...{ bundle: true, write: false, format: 'esm', platform: 'node' },
    plugins: [{ name: 'without-rule', setup }],
  });
  return (await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`))
    .Simulation;
}

function brokenPromise(Simulation) {
  for (let seed = 0; seed < MAX_RUNS; seed++) {
    try {
      new Simulation(seed).run(50);
    } catch (error) {
      return `${error.message}, with seed ${seed}`;
    }
  }
}

for (const rule of RULES) {
  const broken = brokenPromise(await simulationWithout(rule));
  console.log(`without "${rule}": ${broken ?? 'NO PROMISE WAS BROKEN'}`);
  if (!broken) process.exitCode = 1;
}

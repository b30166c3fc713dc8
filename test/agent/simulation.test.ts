import { expect, test } from 'vitest';
import { Simulation } from './simulation';

const FIRST_SEED = Number(process.env.SEED ?? 1) * 1e6;
const MESSAGES_A_RUN = 50;
/** `npm run test:simulation` sends far more. */
const MESSAGES = Number(process.env.SIMULATED_MESSAGES ?? 2000);

const run = (seed, restores = false) => {
  try {
    return new Simulation(seed, restores).run(MESSAGES_A_RUN);
  } catch (error) {
    error.message += `, with seed ${seed}`;
    throw error;
  }
};

test(
  `${MESSAGES} messages race a typist, and no key, message or answer goes astray`,
  { timeout: 3_600_000 },
  () => {
    const total = {};
    for (let n = 0; n < MESSAGES / MESSAGES_A_RUN; n++) {
      for (const [name, count] of Object.entries(run(FIRST_SEED + n).counts)) {
        total[name] = (total[name] ?? 0) + count;
      }
    }
    if (process.env.SIMULATED_MESSAGES) console.log(total);
    // A gate that held everything would break no promise.
    expect(total.delivered + total.unconfirmed).toBe(MESSAGES);
    expect(total.answered).toBeGreaterThan(MESSAGES * 0.7);
    for (const count of Object.values(total)) expect(count).toBeGreaterThan(0);
  },
);

test('storing and restoring the state before every step changes nothing', () => {
  for (const seed of [FIRST_SEED, FIRST_SEED + 1]) {
    expect(run(seed, true).trace).toEqual(run(seed).trace);
  }
});

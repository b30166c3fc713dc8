import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

export default defineConfig({
  test: {
    ...base.test,
    include: ['test/real/**/*.test.ts'],
    exclude: ['**/node_modules/**'],
    // A real agent takes seconds of CPU to start, and a test may run dozens of turns.
    testTimeout: 300_000,
    expect: { poll: { timeout: 90_000, interval: 100 } },
    maxWorkers: 2,
  },
});

import { defineConfig } from 'vitest/config';
import real from '../real/vitest.config.js';

export default defineConfig({
  test: {
    ...real.test,
    include: [process.env.RECORD ? 'test/more/record.ts' : 'test/more/*.test.ts'],
    testTimeout: 600_000,
    expect: { poll: { timeout: 75_000, interval: 100 } },
    maxWorkers: 1,
  },
});

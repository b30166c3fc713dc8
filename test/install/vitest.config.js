import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

export default defineConfig({
  test: {
    ...base.test,
    include: ['test/install/*.test.ts'],
    exclude: [],
    // An install from git fetches every build tool, more than once.
    testTimeout: 900_000,
  },
});

import { defineConfig } from 'vitest/config';

/** The files that take longest. `npm run test:long` runs them, so that `npm test` stays quick. */
export const LONG = [
  'broker/{crash,inherit,intake,leaks,waits}',
  'broker/hooks/{launch,typed}',
  'broker/messages/{agent,race,shells,written}',
  'broker/resume/resume',
  'broker/worktrees/turns',
  'cli/{completion,demo}',
  'client/links',
  'git/{newest,spawn}',
  'kinds/live',
  'mcp/server',
  'soak/soak',
  'terminal/recordings',
  'tui/{fidelity,terminals}',
].map((name) => `test/${name}.test.ts`);

export default defineConfig({
  test: {
    include: ['test/**/*.test.{ts,tsx}'],
    exclude: ['test/real/**', 'test/more/**', 'test/install/**', ...LONG],
    setupFiles: ['test/support/setup.ts'],
    // Deadlines only end a test that has already failed, so they allow for a busy machine.
    testTimeout: 120_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    maxWorkers: 3,
  },
});

import { afterEach, expect, test, TestRunner, vi } from 'vitest';
import { needs } from './programs';

afterEach(() => void (vi.unstubAllEnvs(), vi.restoreAllMocks()));

test('a missing program is a skip that names it, and in CI a failure', () => {
  const skip = vi.spyOn(TestRunner.getCurrentTest().context, 'skip').mockImplementation(() => {});
  vi.spyOn(console, 'warn').mockImplementation(() => {});
  vi.stubEnv('CI', '');
  needs('sh');
  needs('sh', 'no-such-program');
  expect(skip.mock.calls).toEqual([['needs no-such-program']]);
  vi.stubEnv('CI', 'true');
  expect(() => needs('no-such-program')).toThrow('needs no-such-program');
});

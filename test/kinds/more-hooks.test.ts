// Orders of events that the real programs, in test/more, give only now and then.
import { expect, test } from 'vitest';
import { kindNamed } from '../../src/kinds';

const hooksOf = (name) => kindNamed(name, {}).hooks;
const LAUNCH = { args: [], env: { HOME: '/u' }, cwd: '/p', folder: '/f', hook: 'tell', read() {} };

test("Copilot's answer is never that of an earlier turn, a subagent or a step with tools", () => {
  const decode = hooksOf('copilot').decoder();
  const message = (ms, content, data = {}, more = {}) =>
    decode({
      type: 'assistant.message',
      timestamp: new Date(ms).toISOString(),
      data: { content, ...data },
      ...more,
    });
  expect(
    decode({ home: '/h', event: { sessionId: 's', timestamp: 2000, prompt: 'hi' } }),
  ).toMatchObject({
    event: 'start',
    transcript: '/h/session-state/s/events.jsonl',
  });
  expect(message(1000, 'before the resume')).toBeUndefined();
  expect(message(3000, 'of a subagent', {}, { agentId: 'x' })).toBeUndefined();
  expect(message(3000, 'let me look', { toolRequests: [{}] })).toBeUndefined();
  expect(message(3000, 'done', { toolRequests: [] })).toMatchObject({
    event: 'stop',
    answer: 'done',
    turn: '2000',
  });
});

test("Cline's start opens no turn if it comes after that turn's end", () => {
  const decode = hooksOf('cline').decoder();
  const event = (hookName, ms, more = {}) =>
    decode({
      hookName,
      timestamp: new Date(ms).toISOString(),
      sessionContext: { rootSessionId: 's' },
      ...more,
    });
  expect(event('agent_end', 2000, { turn: { outputText: 'done' } })).toMatchObject({
    answer: 'done',
  });
  expect(event('agent_start', 1000)).toBeUndefined();
  expect(event('agent_end', 2500, { parent_agent_id: 'lead' })).toBeUndefined();
  expect(event('agent_start', 3000)).toMatchObject({ event: 'start', conversation: 's' });
});

test("Qwen Code keeps the system's defaults, and their hooks", () => {
  const own = { model: 'm', hooks: { Stop: [{ hooks: [{ command: 'theirs' }] }] } };
  const env = { QWEN_CODE_SYSTEM_DEFAULTS_PATH: '/own.json' };
  const read = (path) => (path === '/own.json' ? JSON.stringify(own) : undefined);
  const settings = JSON.parse(
    hooksOf('qwen').attach({ ...LAUNCH, env, read }).files['settings.json'],
  );
  expect(settings.model).toBe('m');
  expect(settings.hooks.Stop.map(({ hooks }) => hooks[0].command)).toEqual(['theirs', 'tell']);
});

test.each([
  ['qwen', { args: ['--bare'] }, '--bare'],
  ['cline', { args: ['--config', '/c'] }, '--config'],
  ['cline', { env: { CLINE_DB_DATA_DIR: '/d' } }, 'CLINE_DB_DATA_DIR'],
])('%s says why it can have no hooks with %j', (name, launch, cause) => {
  expect(() => hooksOf(name).attach({ ...LAUNCH, ...launch })).toThrow(cause);
});

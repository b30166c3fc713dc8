import { describe, expect, test } from 'vitest';
import { claudeHooks } from '../../src/kinds/claude/hooks';
import { geminiHooks } from '../../src/kinds/gemini/hooks';
import { codexHooks } from '../../src/kinds/codex/hooks';
import { opencodeHooks } from '../../src/kinds/opencode/hooks';

test.each([
  ['Generate a short task title of five words.\n\nUser prompt:\nhello', 'Say hello', false],
  ['Name this task.\n\nThe prompt:\nhello', '{"title":"Say hello"}', false],
  ['Describe the book in JSON', '{"title":"Emma"}', true],
])('Codex, asked %j and answering %j, has ended a turn: %s', (prompt, answer, isTurn) => {
  const report = codexHooks.decoder()({
    type: 'agent-turn-complete',
    'input-messages': [prompt],
    'last-assistant-message': answer,
  });
  expect(report?.answer).toBe(isTurn ? answer : undefined);
});

describe('OpenCode', () => {
  const message = (sessionID, info) => ({
    type: 'message.updated',
    properties: { info: { sessionID, time: {}, ...info } },
  });
  const text = (sessionID, messageID, text, synthetic = false) => ({
    type: 'message.part.updated',
    properties: { part: { type: 'text', id: 'part', sessionID, messageID, text, synthetic } },
  });
  const user = (session, id, words, synthetic?) => [
    message(session, { id, role: 'user' }),
    text(session, id, words, synthetic),
  ];
  const reply = (session, id, parentID, words, end = {}) => {
    const info = { id, parentID, role: 'assistant', summary: end.summary };
    return [
      message(session, info),
      text(session, id, words),
      message(session, { ...info, time: { completed: 1 }, finish: 'stop', ...end }),
    ];
  };
  const idle = (sessionID) => ({ type: 'session.idle', properties: { sessionID } });
  const decode = (...events) => {
    const next = opencodeHooks.decoder();
    return events
      .flat()
      .flatMap((event) => next(event) ?? [])
      .map(({ event, turn, prompt, answer }) => [event, turn, prompt ?? answer]);
  };

  test('a subagent and the words before a tool call are not the answer', () => {
    expect(
      decode(
        user('main', 'm1', 'go'),
        reply('main', 'm2', 'm1', 'Delegating', { finish: 'tool-calls' }),
        { type: 'session.created', properties: { info: { id: 'sub', parentID: 'main' } } },
        user('sub', 'm3', 'look'),
        reply('sub', 'm4', 'm3', 'found'),
        idle('sub'),
        reply('main', 'm5', 'm1', 'finished'),
      ),
    ).toEqual([
      ['start', 'm1', 'go'],
      ['stop', 'm1', 'finished'],
    ]);
  });

  test('a turn keeps its id through a compaction', () => {
    expect(
      decode(
        user('main', 'm1', 'go'),
        reply('main', 'm3', 'm2', 'So far...', { summary: true }),
        user('main', 'm4', 'Continue', true),
        reply('main', 'm5', 'm4', 'finished'),
      ).at(-1),
    ).toEqual(['stop', 'm1', 'finished']);
  });

  test('a queued prompt does not get the answer of the one ahead of it', () => {
    const events = [user('main', 'm1', 'a'), user('main', 'm2', 'b')];
    expect(decode(...events, reply('main', 'm3', 'm1', 'A')).at(-1)).toEqual(['stop', 'm1', 'A']);
  });

  test('an error is a failure only if the turn does not recover from it', () => {
    const error = { name: 'ContextOverflowError', data: { message: 'too long' } };
    const failing = [
      ...user('main', 'm1', 'go'),
      { type: 'session.error', properties: { sessionID: 'main', error } },
    ];
    expect(decode(failing, idle('main')).at(-1)).toEqual(['failed', 'm1', undefined]);
    const events = decode(failing, reply('main', 'm3', 'm1', 'A'), idle('main'));
    expect(events.map(([event]) => event)).toEqual(['start', 'stop', 'stop']);
  });

  test('half an answer that was interrupted is no answer', () => {
    const cut = reply('main', 'm2', 'm1', 'Well,', { error: { name: 'MessageAbortedError' } });
    expect(decode(user('main', 'm1', 'go'), cut, idle('main')).slice(1)).toEqual([
      ['stop', 'm1', undefined],
    ]);
  });
});

const reportsOf = (hooks, ...events) => events.map(hooks.decoder()).filter(Boolean);

test('Claude counts a reply once however many lines it takes, and starts afresh after /clear', () => {
  const reply = (id, output_tokens) => ({
    type: 'assistant',
    message: { id, usage: { input_tokens: 1, cache_read_input_tokens: 100, output_tokens } },
  });
  const session = (transcript_path) => ({ hook_event_name: 'SessionStart', transcript_path });
  const events = [
    session('a'),
    reply('1', 2),
    reply('1', 5),
    reply('2', 1),
    session('b'),
    reply('3', 1),
  ];
  const totals = reportsOf(claudeHooks, ...events).flatMap(({ usage }) => usage ?? []);
  expect(totals.slice(-2)).toEqual([
    { inputTokens: 202, outputTokens: 6 },
    { inputTokens: 101, outputTokens: 1 },
  ]);
});

test("a subagent's question is passed on, but moves no turn", () => {
  const asked = {
    hook_event_name: 'PermissionRequest',
    agent_id: 'x',
    prompt_id: '1',
    tool_name: 'Write',
    tool_input: { file_path: 'a.txt', content: 'one\ntwo' },
  };
  expect(reportsOf(claudeHooks, asked)).toEqual([
    { event: 'session', question: 'Write\nfile_path: a.txt\ncontent: one\ntwo' },
  ]);
});

test('an old failure in the transcript of a resumed conversation is not reported again', () => {
  const failures = (...events) => reportsOf(...events).flatMap(({ reason }) => reason ?? []);
  const ended = (turn_id) => ({
    type: 'event_msg',
    payload: { type: 'task_complete', turn_id, error: { message: `of ${turn_id}` } },
  });
  const prompt = { hook_event_name: 'UserPromptSubmit', turn_id: 'new' };
  expect(failures(codexHooks, prompt, ended('old'), ended('new'))).toEqual(['of new']);

  const error = (timestamp) => ({
    id: 'x',
    type: 'error',
    timestamp,
    content: `[API Error: ${timestamp}]`,
  });
  const start = { hook_event_name: 'BeforeAgent', timestamp: '10:00' };
  expect(failures(geminiHooks, start, error('09:00'), error('10:01'))).toEqual([
    'API Error: 10:01',
  ]);
});

test("Gemini's question is its command, and never a bare title", () => {
  const asks = (details) =>
    reportsOf(geminiHooks, { hook_event_name: 'Notification', details })[0].question;
  expect(asks({ type: 'exec', title: 'Confirm', command: 'ls' })).toBe('Confirm: ls');
  expect(asks({ type: 'ask_user', title: 'Ask User' })).toBeUndefined();
});

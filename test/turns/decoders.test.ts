import { describe, expect, test } from 'vitest';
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

  test('half an answer that was interrupted is no answer', () => {
    const cut = reply('main', 'm2', 'm1', 'Well,', { error: { name: 'MessageAbortedError' } });
    expect(decode(user('main', 'm1', 'go'), cut, idle('main')).slice(1)).toEqual([
      ['stop', 'm1', undefined],
    ]);
  });
});

import { expect, test } from 'vitest';
import { questionOf } from '../../src/agent/question';
import { Driver, seen } from './driver';

const choices = ['Yes', 'No'].map((label, n) => ({ label, keys: [`${n + 1}`] }));
const asking = (text) => ({ ...seen('dialog', 'blocked'), dialog: { text, choices } });

function asked(text, ...reported) {
  const driver = new Driver('claude');
  for (const question of reported)
    driver.dispatch({ type: 'report', report: { event: 'session', question } });
  driver.show(asking(text));
  return driver;
}

test("a question has its hook's whole text, and of several the one that is on the screen", () => {
  expect(questionOf(asked('rm -r bui', 'rm -r build dist').state)).toMatchObject({
    text: 'rm -r build dist',
    choices: ['Yes', 'No'],
  });
  expect(questionOf(asked('git push', 'rm -r build', 'git push --force').state).text).toBe(
    'git push --force',
  );
  expect(questionOf(asked('Allow?', 'rm -r build', 'git push').state).text).toBe('Allow?');
});

test('moving the highlight keeps a question, and a key that may answer it withdraws it', () => {
  const driver = asked('ls');
  const first = questionOf(driver.state);
  driver.type('\x1b[B');
  driver.show(asking('ls'));
  expect(questionOf(driver.state)).toEqual(first);
  driver.type('1');
  expect(questionOf(driver.state)).toBeNull();

  // The very same words may be the next question.
  driver.show(asking('ls'), 10_000);
  expect(questionOf(driver.state).id).not.toBe(first.id);
});

test('each question is announced once, and has an id of its own', () => {
  const driver = asked('ls');
  for (const reading of [asking('ls'), asking('pwd'), seen('empty', 'working'), asking('pwd')])
    driver.show(reading);
  const questions = driver.announced('blocked').map(({ question }) => question);
  expect(questions.map(({ text }) => text)).toEqual(['ls', 'pwd', 'pwd']);
  expect(new Set(questions.map(({ id }) => id)).size).toBe(3);
});

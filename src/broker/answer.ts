// Takes one choice of the question that an agent asks.
import { questionOf } from '../agent/question';
import { AgentsError } from '../protocol/errors';
import type { Request, Response } from '../protocol/routes';
import { counted } from '../protocol/text';
import { KeyedQueue } from '../system/serial-queue';
import { waitUntil } from '../system/wait';
import type { Agent } from './agent';

/** For a busy agent to move its highlight, or to close its dialog. */
const REACTION_MS = 7000;
/** More than any list needs, so that a highlight which goes round in circles is given up on. */
const MAX_KEYS = 50;

/** Two at once would each move the highlight away from the other's choice. */
const answers = new KeyedQueue();

export function answer(
  agent: Agent,
  request: Omit<Request<'answer'>, 'agent'>,
): Promise<Response<'answer'>> {
  agent.checkTerminal();
  // An answer that has to wait for another is still meant for the question of this moment.
  const question = request.question ?? questionOf(agent.state)?.id;
  return answers.run(agent.id, async () => {
    const reason = await takeChoice(agent, request.choice, question);
    return { answered: reason === undefined, reason };
  });
}

/** Presses one key after each look, so that none goes to another question. Gives why it has failed. */
async function takeChoice(agent: Agent, choice: number, id?: string): Promise<string | undefined> {
  const keysNow = () => agent.state.look.reading.dialog?.choices[choice - 1]?.keys ?? [];
  const until = (isMet: () => boolean) =>
    waitUntil(() => isMet() || undefined, { on: [[agent, 'settled']], withinMs: REACTION_MS });
  for (let pressed = 0; pressed < MAX_KEYS; pressed++) {
    await agent.look();
    const question = questionOf(agent.state);
    if (!question) return `${agent.address} has no open question`;
    if (question.id !== id) return `${agent.address} now asks another question, ${question.id}`;
    if (question.choices.length === 0) return 'its choices cannot be seen: answer it in its pane';
    if (choice > question.choices.length) {
      throw new AgentsError(
        'usage',
        `the question has ${counted(question.choices.length, 'choice')}`,
      );
    }
    const keys = keysNow();
    const [key] = keys;
    if (key === undefined) return `choice ${choice} is not on the screen: answer it in its pane`;
    await agent.keyboard.press(key);
    const isOver = () => agent.state.questions.open?.id !== id;
    if (keys.length === 1)
      return (await until(isOver))
        ? undefined
        : 'its key was pressed, and the question is still open';
    if (!(await until(() => isOver() || keysNow().length !== keys.length))) break;
  }
  return 'the highlight did not move to that choice, so it was not taken';
}

// The tools that only look.
import * as z from 'zod';
import { readHistory } from '../../client/history';
import { readResult } from '../../client/messages';
import { readScreen } from '../../client/read-screen';
import { formatAddress } from '../../protocol/address';
import { MAX_GREP_LENGTH } from '../../protocol/limits';
import type { LoggedTurn } from '../../protocol/routes/history';
import { summarise } from '../agent-summary';
import { Address, defineTool } from '../tool';

/** A list of turns must fit in a model's context. */
const MAX_TURNS = 200;
const MAX_TEXT_LENGTH = 2000;

export const listAgents = defineTool({
  name: 'list_agents',
  description:
    'Lists the agents of every host. A status of "blocked" needs a person, and "done" has a result ' +
    'that nobody has read. "held" counts the messages waiting for it. "self" marks you.',
  input: z.strictObject({}),
  readOnly: true,
  // Gemini CLI fails a call whose result is a JSON array.
  run: async (_, { fleet }) => ({ agents: (await fleet.list()).map(summarise) }),
});

export const readAgent = defineTool({
  name: 'read_agent',
  description:
    "Gives an agent's screen as text, to see what it is doing or asking. For its answer, use " +
    'get_agent_result.',
  input: z.strictObject({
    agent: Address,
    lines: z.int().min(1).optional().describe('The last so many rows, with scrollback'),
  }),
  readOnly: true,
  run: async ({ agent, lines }, { fleet }) => readScreen(await fleet.locate(agent), { lines }),
});

export const getAgentResult = defineTool({
  name: 'get_agent_result',
  description:
    "Gives an agent's answer to a message, or else to the latest prompt that it has been given, " +
    'without waiting. It is null until that turn has ended. A message that is still held has not ' +
    'been given yet.',
  input: z.strictObject({
    agent: Address,
    message: z.string().optional().describe('The id of a message to it, however old'),
  }),
  readOnly: true,
  run: async ({ agent, message }, { fleet }) => readResult(await fleet.locate(agent), message),
});

export const getHistory = defineTool({
  name: 'get_history',
  description:
    'Lists or searches the past turns of one agent or of all, oldest first: who asked, the prompt, ' +
    'the outcome and the answer. Long texts are cut; get_agent_result gives a whole answer.',
  input: z.strictObject({
    agent: Address.optional(),
    grep: z
      .string()
      .max(MAX_GREP_LENGTH)
      .optional()
      .describe('Plain text in the prompt or the answer'),
    since: z
      .number()
      .min(0)
      .optional()
      .describe('Only turns that ended in the last so many seconds'),
    limit: z.int().min(1).max(MAX_TURNS).default(20).describe('The latest so many turns'),
  }),
  readOnly: true,
  async run({ agent: address, since, ...rest }, { fleet, signal }) {
    const { turns, missing } = await readHistory(
      fleet,
      address,
      { ...rest, withinMs: since && since * 1000 },
      signal,
    );
    return { turns: turns.map(shortened), ...(missing.length > 0 && { missing }) };
  },
});

function shortened({
  agent: name,
  host,
  turn,
  message,
  from,
  outcome,
  failure,
  ...long
}: LoggedTurn) {
  const cut = (text: string | null) =>
    text && text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH)}… (cut)` : text;
  return {
    ...{ agent: formatAddress({ name, host }), turn, message, from, prompt: cut(long.prompt) },
    ...{ outcome, answer: cut(long.answer), failure, endedAt: new Date(long.endedAt) },
  };
}

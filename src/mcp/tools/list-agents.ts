import * as z from 'zod';
import { summarise } from '../agent-summary';
import { defineTool } from '../tool';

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

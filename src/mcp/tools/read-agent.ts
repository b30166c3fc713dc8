import * as z from 'zod';
import { readScreen } from '../../client/read-screen';
import { Address, defineTool } from '../tool';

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

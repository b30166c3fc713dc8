import * as z from 'zod';
import { Address, defineTool } from '../tool';

export const getAgentResult = defineTool({
  name: 'get_agent_result',
  description:
    "Gives an agent's answer to the latest prompt that it has been given, without waiting. It is " +
    'null until that turn has ended. A message that is still held has not been given yet.',
  input: z.strictObject({ agent: Address }),
  readOnly: true,
  async run(input, { fleet, signal }) {
    const { broker, agent } = await fleet.locate(input.agent);
    return broker.call('result', { agent }, { signal });
  },
});

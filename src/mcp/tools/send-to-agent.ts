import * as z from 'zod';
import { sendTo } from '../../client/send-message';
import { Address, defineTool, Timeout } from '../tool';

export const sendToAgent = defineTool({
  name: 'send_to_agent',
  description:
    'Sends a message in your name. It is typed in once the agent is idle and no person is typing ' +
    'there. A "held" message stays queued and goes by itself: do not send it again, but pass its ' +
    'id to wait_for_agent. With "wait", returns the answer to this very message.',
  input: z.strictObject({
    agent: Address,
    text: z.string().describe('The message'),
    wait: z.boolean().optional().describe('Stays until the turn that it starts has ended'),
    timeout: Timeout,
  }),
  async run({ agent, text, wait, timeout }, { fleet, signal, allowShell, sender }) {
    const { end, ...status } = await sendTo(await fleet.locate(agent), text, {
      from: await sender(),
      agentsOnly: !allowShell,
      wait,
      timeoutMs: wait ? timeout * 1000 : undefined,
      signal,
    });
    const answer = end?.answer ?? null;
    // The screen says why there is no answer.
    return { ...status, answer, outcome: end?.outcome, ...(!answer && { screen: end?.screen }) };
  },
});

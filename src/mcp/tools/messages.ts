// The tools that send messages, and change those of the caller's own that are still held.
import * as z from 'zod';
import { changeMessage, listMessages } from '../../client/messages';
import { sendTo } from '../../client/send-message';
import { AgentsError } from '../../protocol/errors';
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
  async run({ agent, text, wait, timeout }, { fleet, signal, allowShell, sender, sent }) {
    const { end, ...status } = await sendTo(await fleet.locate(agent), text, {
      from: await sender(),
      agentsOnly: !allowShell,
      wait,
      timeoutMs: wait ? timeout * 1000 : undefined,
      signal,
    });
    sent.add(status.id);
    const answer = end?.answer ?? null;
    // The screen says why there is no answer.
    return {
      ...status,
      answer,
      outcome: end?.outcome,
      failure: end?.failure ?? undefined,
      ...(!answer && { screen: end?.screen }),
    };
  },
});

export const cancelMessage = defineTool({
  name: 'cancel_message',
  description: 'Withdraws a message of yours that is still held, on whichever host it waits.',
  input: z.strictObject({ id: z.string().describe('The id that send_to_agent gave') }),
  async run({ id }, { fleet, sender, sent }) {
    if (!sent.has(id)) {
      const { messages, missing } = await listMessages(fleet, { preview: 0 });
      const message = messages.find((each) => each.id === id);
      if (!message) throw new AgentsError('not_found', `there is no message ${id}`, missing[0]);
      if (message.from !== (await sender())) {
        const cause = `message ${id} is from ${message.from ?? 'a person'}, and you can withdraw only your own`;
        throw new AgentsError('unsupported', cause);
      }
    }
    return changeMessage(fleet, 'cancel', id);
  },
});

export const continueMessages = defineTool({
  name: 'continue_messages',
  description:
    'When a turn that you asked for fails, the messages that you had queued behind it are paused. ' +
    'This lets them go. To retry first, send that message again before you call this.',
  input: z.strictObject({ agent: Address }),
  async run(input, { fleet, signal, sender }) {
    const { broker, agent } = await fleet.locate(input.agent);
    return broker.call('continue', { agent, from: await sender() }, { signal });
  },
});

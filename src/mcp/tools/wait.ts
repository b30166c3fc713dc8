import * as z from 'zod';
import { locateAll } from '../../client/fleet';
import { followMessage } from '../../client/send-message';
import { refuseSelfWait, waitForAny, waitForTurn, type TurnEnd } from '../../client/wait-for-turn';
import { AgentsError } from '../../protocol/errors';
import { MAX_AGENTS } from '../../protocol/limits';
import { isWaiting } from '../../protocol/message-text';
import { Address, defineTool, Timeout } from '../tool';

export const waitForAgent = defineTool({
  name: 'wait_for_agent',
  description:
    'Waits for the turn of a message, or else of the latest prompt that the agent has been given. ' +
    'The outcome is "done", "failed" (see "failure"), "blocked" (it needs a person, and no tool can answer for them), ' +
    '"quiet" (it reported no turn: see the screen), "paused" (an earlier turn of yours failed: use ' +
    'continue_messages or cancel_message), "exited" or "timeout" (wait again).',
  input: z.strictObject({
    agent: Address,
    message: z.string().optional().describe('The id of a message to it, which may still be held'),
    timeout: Timeout,
  }),
  readOnly: true,
  async run({ agent, message, timeout }, { fleet, signal }) {
    const located = await fleet.locate(agent);
    const options = { timeoutMs: timeout * 1000, signal };
    if (message === undefined) return describe(await waitForTurn(located, options));

    refuseSelfWait(await located.broker.call('get', { agent: located.agent }));
    const { state, reason, paused, end } = await followMessage(located, message, {
      ...options,
      wait: true,
    });
    if (end) return describe(end);
    if (isWaiting(state))
      return { outcome: paused ? 'paused' : 'timeout', answer: null, state, reason };
    throw new AgentsError('failed', `message ${message} is ${state}${reason ? `: ${reason}` : ''}`);
  },
});

export const waitForAnyAgent = defineTool({
  name: 'wait_for_any',
  description:
    'Waits until the latest turn of any of several agents has ended. "ended" has each that has by ' +
    'then, with its outcome as in wait_for_agent, and is empty if the time ran out. To go on, call ' +
    'it again with the others.',
  input: z.strictObject({ agents: z.array(Address).min(1).max(MAX_AGENTS), timeout: Timeout }),
  readOnly: true,
  async run({ agents, timeout }, { fleet, signal }) {
    const located = await locateAll(fleet, agents);
    const ended = await waitForAny(located, { timeoutMs: timeout * 1000, signal });
    return {
      ended: [...ended].map(([{ address }, end]) => ({
        agent: address,
        ...describe(end),
        // The screen says why there is no answer.
        screen: end.answer ? undefined : end.screen,
      })),
    };
  },
});

function describe({ outcome, answer, screen, failure, noHooks }: TurnEnd) {
  return { outcome, answer, screen, noHooks, failure: failure ?? undefined };
}

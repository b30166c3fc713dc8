import { formatAddress, LOCAL_HOST, parseAddress } from '../protocol/address';
import { AgentsError, codeOf } from '../protocol/errors';
import type { MessageInfo, MessageStatus } from '../protocol/message';
import type { BrokerClient } from './broker-client';
import { askEveryBroker, type Fleet, type Located } from './fleet';

export interface Inbox {
  /** Oldest first. `agent` is `NAME` or `NAME@HOST`. */
  messages: MessageInfo[];
  /** A line for each host that did not answer. */
  missing: string[];
}

/** A broker calls its own machine `local`. */
function asSeenFromHere(message: MessageInfo, via: string): MessageInfo {
  const host = via === LOCAL_HOST ? message.host : via;
  return { ...message, host, agent: formatAddress({ name: message.agent, host }) };
}

/** The messages of one agent, or of every host. */
export async function listMessages(
  fleet: Fleet,
  { address, preview }: { address?: string; preview?: number } = {},
): Promise<Inbox> {
  if (address !== undefined) {
    const { broker, agent } = await fleet.locate(address);
    const { host } = parseAddress(address);
    const messages = await broker.call('inbox', { agent, preview });
    return { messages: messages.map((message) => asSeenFromHere(message, host)), missing: [] };
  }
  const { found, missing } = await askEveryBroker(fleet, 'messages', async (broker, host) =>
    (await broker.call('inbox', { preview })).map((message) => asSeenFromHere(message, host)),
  );
  return { messages: found, missing };
}

/** Cancels or resends a message on whichever host has it. */
export async function changeMessage(
  fleet: Fleet,
  change: 'cancel' | 'resend',
  id: string,
): Promise<MessageStatus> {
  const ask = (broker: BrokerClient) => broker.call(change, { id });
  try {
    return await ask(fleet.local);
  } catch (error) {
    if (codeOf(error) !== 'not_found') throw error;
    const asked = (await fleet.boxes()).map(ask);
    return Promise.any(asked).catch(({ errors }: AggregateError) => {
      const telling: unknown = errors.find((other) => codeOf(other) !== 'not_found');
      throw telling instanceof AgentsError ? telling : error;
    });
  }
}

/** The answer to one message, or else to the latest prompt, and why that turn failed if it did. */
export async function readResult(
  { broker, agent }: Located,
  message?: string,
): Promise<{ answer: string | null; failure?: string; noHooks?: string }> {
  if (message === undefined) {
    const { answer } = await broker.call('result', { agent });
    const info = answer === null ? await broker.call('get', { agent }) : undefined;
    return { answer, failure: info?.failure ?? undefined, noHooks: info?.noHooks ?? undefined };
  }
  const [turn] = (await broker.call('log', { agent, message, limit: 1 })).turns;
  if (turn) return { answer: turn.answer, failure: turn.failure ?? undefined };
  const known = await broker.call('inbox', { agent, preview: 0 });
  if (known.some(({ id }) => id === message)) return { answer: null };
  throw new AgentsError(
    'not_found',
    `there is no message ${message} to that agent`,
    'See "agents log" and "agents inbox".',
  );
}

import { formatAddress, LOCAL_HOST, parseAddress } from '../protocol/address';
import { AgentsError, codeOf } from '../protocol/errors';
import type { MessageInfo, MessageStatus } from '../protocol/message';
import type { BrokerClient } from './broker-client';
import { askEveryBroker, type Fleet } from './fleet';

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

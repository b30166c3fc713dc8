import { addressee, holdOf, nextMessage, verdictOn } from '../../agent/gate';
import { activityOf } from '../../agent/status';
import { nearCursor } from '../../kinds/read/reading';
import { AgentsError } from '../../protocol/errors';
import type { MessageInfo, MessageState } from '../../protocol/message';
import { messageText } from '../../protocol/message-text';
import type { messageRoutes } from '../../protocol/routes/messages';
import { printableLine } from '../../protocol/text';
import { now } from '../../system/clock';
import type { Broker } from '../broker';
import type { Message } from '../messages/message';
import { follow, noSuchMessage, progressOf } from '../waits';
import type { Handlers } from './handlers';

function describe(broker: Broker, message: Message, preview?: number): MessageInfo {
  const { id, agentId, host, from, createdAt, setAside } = message;
  const agent = broker.registry.find({ id: agentId })?.record.name ?? message.agent;
  const { state, reason, paused } = progressOf(broker, id).status;
  const text = message.text.slice(0, preview);
  return { id, agent, text, state, reason, paused, host, agentId, from, createdAt, setAside };
}

function messageIn({ mailbox }: Broker, id: string, states: MessageState[], done: string): Message {
  const message = mailbox.find(id);
  if (message && states.includes(message.state)) return message;
  const state = mailbox.statusOf(id)?.state;
  if (!state) throw noSuchMessage(id);
  throw new AgentsError('conflict', `message ${id} is ${state}, and cannot be ${done}`);
}

export const messageHandlers: Handlers<typeof messageRoutes> = {
  async send({ agent: ref, from, agentsOnly, ...request }, { broker }) {
    const { mailbox, registry } = broker;
    const text = messageText(request.text);
    registry.get(ref).checkTerminal();
    // An agent that a person has only just started in a shell is whom the message is for.
    await registry.get(ref).reader.fresh();
    const agent = registry.get(ref);
    const { kind } = agent.reader.current;
    if (agentsOnly && !kind.isAgent && !mailbox.statusOf(request.id)) {
      const cause = `${agent.address} is not a coding agent: its kind is ${kind.name}`;
      throw new AgentsError('unsupported', cause, 'A shell would run the text as a command.');
    }
    if (agentsOnly && from !== undefined && kind.approvesTools && !mailbox.statusOf(request.id)) {
      const cause = `${agent.address} is of the kind ${kind.name}, which runs tools without asking`;
      throw new AgentsError('unsupported', cause, 'Only "agents mcp --allow-shell" sends to it.');
    }
    const { id: agentId, name, host } = agent.record;
    await mailbox.post({
      ...{ ...request, text, agentId, agent: name, host },
      ...addressee(agent.state, request.raw),
      from: from === undefined ? null : printableLine(from),
    });
    if (!registry.find({ id: agentId })) mailbox.cancelQueue(agentId);
    return { ...progressOf(broker, request.id).status, agentId };
  },

  follow: (request, { broker, signal }) => follow(broker, request, signal),

  inbox({ agent, preview }, { broker }) {
    const id = agent && broker.registry.get(agent).id;
    const messages = broker.mailbox.all().filter(({ agentId }) => !id || agentId === id);
    return messages.map((message) => describe(broker, message, preview));
  },

  async cancel({ id }, { broker }) {
    const message = messageIn(broker, id, ['held', 'unconfirmed', 'cancelled'], 'withdrawn');
    if (message.state !== 'cancelled') await broker.mailbox.cancel(message);
    return progressOf(broker, id).status;
  },

  async resend({ id }, { broker }) {
    const message = messageIn(broker, id, ['unconfirmed'], 'sent again');
    const { id: agentId } = broker.registry.get({ id: message.agentId });
    await broker.mailbox.resend(message);
    if (!broker.registry.find({ id: agentId })) broker.mailbox.cancelQueue(agentId);
    return progressOf(broker, id).status;
  },

  async continue({ agent: ref, from }, { broker }) {
    const agent = broker.registry.get(ref);
    const isMeant = (message: Message) => from === undefined || message.from === from;
    // Without a sender it is a person, who has now seen the failure.
    if (from === undefined) agent.dispatch({ type: 'seen' });
    await broker.mailbox.unpause(agent.messages.filter((it) => it.paused && isMeant(it)));
    return {};
  },

  async explain(request, { broker }) {
    await broker.registry.get(request.agent).look();
    const { state, screen, messages } = broker.registry.get(request.agent);
    const message = nextMessage(state) ?? { id: '', from: null, ...addressee(state) };
    const verdict = holdOf(state, now()) ?? verdictOn(state, message, now());
    const { kind, reading } = state.look;
    const { composer, draft, reason: evidence, rows } = reading;
    const { first, last } = rows ?? nearCursor(screen);
    const numbers = Array.from({ length: screen.size.rows }, (_, y) => y);
    const isShut = verdict.action === 'hold';
    return {
      gate: isShut ? 'shut' : 'open',
      reason: isShut ? verdict.reason : 'nothing is in the way of a message',
      held: messages.length,
      ...{ kind: kind.name, composer, activity: activityOf(state, now()), draft, evidence },
      cursor: { x: screen.cursor.x, y: screen.cursor.y },
      rows: numbers
        .filter((y) => y >= first && y <= last)
        .map((y) => ({ y, text: screen.rowText(y).trimEnd() })),
    };
  },
};

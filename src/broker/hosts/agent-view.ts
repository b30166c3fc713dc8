import type { Agent } from '../agent';
import type { Registry } from '../registry';
import type { AgentView } from './host';

export function viewOf(agent: Agent, registry: Registry): AgentView {
  return {
    screen: agent.screen,
    seen: () => agent.reader.current,
    readAgain: () => agent.reader.fresh(),
    nextMessage: () => agent.messages[0]?.id,
    isDelivering: () => agent.messages.some(({ state }) => state === 'delivering'),
    onRead: (listener) => agent.reader.on('read', listener),
    onSeen: (listener) => agent.reader.on('change', listener),
    onKeys: (listener) => agent.on('keys', listener),
    onChange: (listener) => agent.on('change', listener),
    unlist: () => registry.remove(agent),
  };
}

import type { Agent } from '../agent';
import { logged } from '../log';
import type { Registry } from '../registry';
import type { AgentView } from './host';

export function viewOf(agent: Agent, registry: Registry): AgentView {
  return {
    screen: agent.screen,
    seen: () => agent.reader.current,
    readAgain: () => agent.reader.fresh(),
    nextMessage: () => agent.messages[0]?.id,
    isDelivering: () => agent.messages.some(({ state }) => state === 'delivering'),
    isBehind: () => agent.intake.unparsed.length > 0,
    setFolder: (cwd) => void agent.update({ cwd }).catch(logged('saving a folder')),
    onRead: (listener) => agent.reader.on('read', listener),
    onSeen: (listener) => agent.reader.on('change', listener),
    onKeys: (listener) => agent.on('keys', listener),
    onChange: (listener) => agent.on('change', listener),
    unlist: () => registry.remove(agent),
  };
}

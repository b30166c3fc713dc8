import type { attachmentRoutes } from '../../protocol/routes/attachments';
import type { Handlers } from './handlers';

export const attachmentHandlers: Handlers<typeof attachmentRoutes> = {
  async storeAttachment({ agent: ref, ...piece }, { broker }) {
    const agent = broker.registry.get(ref);
    agent.check('files');
    return { path: await broker.attachments.store(agent.id, piece) };
  },
};

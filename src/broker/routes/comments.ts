import { AgentsError } from '../../protocol/errors';
import { type commentRoutes, MAX_COMMENTS } from '../../protocol/routes/comments';
import type { Handlers } from './handlers';

export const commentHandlers: Handlers<typeof commentRoutes> = {
  async comments({ agent: ref, put, remove }, { broker }) {
    const agent = broker.registry.get(ref);
    const before = agent.record.comments ?? [];
    if (!put && !remove) return before;
    const comments = before.filter(({ id }) => id !== put?.id && !remove?.includes(id));
    if (put && comments.push(put) > MAX_COMMENTS)
      throw new AgentsError('limit', `${MAX_COMMENTS} comments are unsent: send those first`);
    await agent.update({ comments });
    return comments;
  },
};

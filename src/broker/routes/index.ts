import type { routes } from '../../protocol/routes';
import { agentHandlers } from './agents';
import { attachmentHandlers } from './attachments';
import { brokerHandlers } from './broker';
import { choiceHandlers } from './choices';
import { commentHandlers } from './comments';
import type { Handlers } from './handlers';
import { historyHandlers } from './history';
import { hostHandlers } from './hosts';
import { messageHandlers } from './messages';
import { resumeHandlers } from './resume';
import { turnHandlers } from './turns';
import { worktreeHandlers } from './worktrees';

export const handlers: Handlers<typeof routes> = {
  ...agentHandlers,
  ...attachmentHandlers,
  ...brokerHandlers,
  ...choiceHandlers,
  ...commentHandlers,
  ...historyHandlers,
  ...hostHandlers,
  ...messageHandlers,
  ...resumeHandlers,
  ...turnHandlers,
  ...worktreeHandlers,
};

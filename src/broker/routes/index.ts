import type { routes } from '../../protocol/routes';
import { agentHandlers } from './agents';
import { brokerHandlers } from './broker';
import type { Handlers } from './handlers';
import { hostHandlers } from './hosts';
import { resumeHandlers } from './resume';
import { turnHandlers } from './turns';

export const handlers: Handlers<typeof routes> = {
  ...agentHandlers,
  ...brokerHandlers,
  ...hostHandlers,
  ...resumeHandlers,
  ...turnHandlers,
};

import type { resumeRoutes } from '../../protocol/routes/resume';
import type { Handlers } from './handlers';

export const resumeHandlers: Handlers<typeof resumeRoutes> = {
  resume: (request, { broker }) => broker.resumer.resume(request),
};

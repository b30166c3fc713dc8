import type { brokerRoutes } from '../../protocol/routes/broker';
import { VERSION } from '../../protocol/version';
import type { Handlers } from './handlers';

export const brokerHandlers: Handlers<typeof brokerRoutes> = {
  status: (_request, { broker }) => ({
    pid: process.pid,
    version: VERSION,
    socket: broker.home.socket,
    warnings: broker.warnings,
  }),

  async stop(_request, { broker }) {
    await broker.stop();
    return {};
  },

  attach({ colours }, { broker }) {
    if (colours) broker.setColours(colours);
    return {};
  },

  getLayout: (_request, { broker }) => ({ layout: broker.layout.current }),

  async setLayout({ layout }, { broker }) {
    await broker.layout.set(layout);
    return {};
  },
};

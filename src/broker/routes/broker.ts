import { writeFile } from 'node:fs/promises';
import type { brokerRoutes } from '../../protocol/routes/broker';
import { VERSION } from '../../protocol/version';
import { logged } from '../log';
import type { Handlers } from './handlers';

export const brokerHandlers: Handlers<typeof brokerRoutes> = {
  status: (_request, { broker }) => ({
    pid: process.pid,
    version: VERSION,
    socket: broker.home.socket,
    warnings: broker.warnings,
    keeper: broker.keeper.pid,
    fallback: broker.keeper.fallback,
  }),

  async restart(_request, { restart }) {
    await restart();
    return {};
  },

  async stop(_request, { broker }) {
    // Keeps a TUI on another machine from starting it again.
    await writeFile(broker.home.stopMark, '').catch(logged('marking the stop'));
    await broker.stop();
    return {};
  },

  attach({ sshAuthSock, ...facts }, { broker }) {
    broker.describeTerminal(facts);
    broker.logins.sshAgent.point(sshAuthSock);
    return {};
  },

  login({ env, attach = false }, { broker }) {
    broker.logins.bridged(env, attach);
    return {};
  },

  getLayout: (_request, { broker }) => ({ layout: broker.layout.current }),

  async setLayout({ layout }, { broker }) {
    await broker.layout.set(layout);
    return {};
  },
};

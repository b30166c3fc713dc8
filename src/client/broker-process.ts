// Running, stopping and restarting the local broker, whatever state it is in and whichever release it is of.
import { existsSync } from 'node:fs';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { Home } from '../config/home';
import { nameNextBuild, readOwner } from '../config/owner';
import { LOCAL_HOST } from '../protocol/address';
import type { AgentInfo } from '../protocol/agent';
import { AgentsError, codeOf, messageOf } from '../protocol/errors';
import type { Response } from '../protocol/routes';
import { isRunning } from '../protocol/status';
import { isAlive, type ProcessIdentity } from '../system/process-identity';
import { pollUntil } from '../system/wait';
import { BrokerClient } from './broker-client';
import { ensureBroker, isBrokerListening, localTransport } from './local-broker';
import { BROKER_ENTRY, checkBuild, startBroker } from './start-broker';

/** A broker that gives no status in this long hangs. Killing one that was only slow loses nothing. */
const HUNG_MS = 4000;
/** Longer than a broker waits for the requests under way. */
const RESTART_TIMEOUT_MS = 60_000;
const EXIT_TIMEOUT_MS = 10_000;
const GIVEN_UP_CHECK_MS = 500;

type Status = Response<'status'>;

/** `foreign`: it answers, but it speaks another version of the protocol, or is stopping. */
type Answer = Status | 'hung' | 'foreign' | 'absent';

export class LocalBroker {
  readonly client: BrokerClient;

  constructor(private readonly home: Home) {
    this.client = new BrokerClient(localTransport(home));
  }

  get exists(): boolean {
    const { broker, keeper } = readOwner(this.home);
    return Boolean(broker ?? keeper);
  }

  /** Starts it, and resolves once it has stopped. A service manager follows one pid, and that is ours. */
  async runInForeground(warn: (line: string) => void): Promise<void> {
    const { home } = this;
    let stopping: Promise<unknown> | undefined;
    const starting = startBroker(home);
    const stop = () =>
      void (stopping ??= starting.then(({ lost }) => lost || this.stop(true)).catch(() => {}));
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, stop);
    const { warnings, lost } = await starting;
    if (lost)
      throw new AgentsError(
        'conflict',
        'a broker is already running',
        'End it with "agents broker stop".',
      );
    warnings.forEach((line) => warn(line));
    // A connection that says nothing costs nothing, and closes when that broker ends.
    for (let socket; (socket = await this.connect());) {
      await new Promise((resolve) => socket.on('error', resolve).on('close', resolve).resume());
    }
    if (stopping) return void (await stopping);
    // Only a broker that has crashed leaves its socket behind.
    if (existsSync(home.socket))
      throw new AgentsError('failed', 'the broker has ended', `See ${home.log}.`);
  }

  /** Whether it has a keeper, so that its end is not that of its agents. */
  async canHandOver(): Promise<boolean> {
    const { broker, keeper } = readOwner(this.home);
    if (keeper || !broker) return true;
    // A keeper that has been killed is replaced in a moment.
    const answer = await this.ask();
    return typeof answer === 'object' && answer.keeper !== undefined;
  }

  /** The agents that would end with it. Nothing if it will not say. */
  async runningAgents(): Promise<AgentInfo[] | undefined> {
    const agents = await this.client
      .call('list', {}, { timeoutMs: HUNG_MS })
      .catch(() => undefined);
    return agents?.filter(({ host, status }) => host === LOCAL_HOST && isRunning(status));
  }

  /** Throws, having changed nothing, unless this command's build could take over. */
  async checkBuild(): Promise<void> {
    await checkBuild().catch((error: unknown) => {
      throw new AgentsError('failed', messageOf(error), 'The running broker carries on.');
    });
  }

  /** Hands the agents to a broker of this command's build. */
  async restart(): Promise<void> {
    const { home } = this;
    const answer = await this.ask();
    const { broker, keeper } = readOwner(home);
    const withdraw = keeper && nameNextBuild(home, fileURLToPath(BROKER_ENTRY));
    if (broker && typeof answer === 'object') {
      await this.client
        .call('restart', {}, { timeoutMs: RESTART_TIMEOUT_MS })
        .catch((error: unknown) => {
          // It may have been killed meanwhile, or have begun to hang, and either ends the same way.
          if (codeOf(error) === 'unreachable' || codeOf(error) === 'timeout') return;
          withdraw?.();
          throw error;
        });
    }
    // It has said that nothing is half done, or it says nothing at all.
    if (broker) await kill(broker);
    await ensureBroker(home);
    const status = await this.client.call('status', {});
    if (status.fallback)
      throw new AgentsError('failed', status.fallback, `The log is ${home.log}.`);
  }

  /** Ends the agents, the broker and its keeper. False if there were none. `bySignal` is for a shutdown,
   * after which a TUI may resume the agents by itself. */
  async stop(bySignal = false): Promise<boolean> {
    const { home } = this;
    let answer = await this.ask();
    let owner = readOwner(home);
    if (answer === 'absent' && !owner.broker && !owner.keeper) return false;
    if (owner.keeper && (answer === 'hung' || answer === 'absent')) {
      // A broker that works saves the screens, and ends a program that ignores the hang-up.
      if (owner.broker) await kill(owner.broker);
      await ensureBroker(home).catch(() => {});
      [answer, owner] = [await this.ask(), readOwner(home)];
    }
    if (answer !== 'absent' && (answer !== 'hung' || !owner.keeper)) {
      // A broker of any protocol version obeys `stop`, although we may not understand its reply.
      const ignore = (error: unknown) => {
        if (!['protocol', 'timeout', 'unreachable'].includes(codeOf(error) ?? '')) throw error;
      };
      const { broker } = owner;
      if (bySignal && broker) process.kill(broker.pid, 'SIGTERM');
      else await this.client.call('stop', {}).catch(ignore);
      if (broker)
        await pollUntil(() => !isAlive(broker), bySignal ? RESTART_TIMEOUT_MS : HUNG_MS, 5);
    }
    for (const left of [owner.keeper, owner.broker]) if (left) await kill(left);
    return true;
  }

  /** To the broker that there is or will be. Nothing once there is neither a broker nor a keeper. */
  private async connect(): Promise<Duplex | undefined> {
    for (;;) {
      const socket = await this.client.transport
        .connect(new AbortController().signal)
        .catch(() => undefined);
      if (socket || !this.exists) return socket;
      // The keeper has given up and waits for a command. Our end would be the end of its agents.
      await sleep(GIVEN_UP_CHECK_MS);
    }
  }

  private async ask(): Promise<Answer> {
    try {
      if (!(await isBrokerListening(this.home, HUNG_MS))) return 'absent';
    } catch (error) {
      // Its socket's backlog is full. Any other cause, such as a sandbox, is not the broker's fault.
      if (messageOf(error).includes('EAGAIN')) return 'hung';
      throw error;
    }
    return this.client
      .call('status', {}, { timeoutMs: HUNG_MS })
      .catch((error: unknown) => (codeOf(error) === 'timeout' ? 'hung' : 'foreign'));
  }
}

async function kill(target: ProcessIdentity): Promise<void> {
  try {
    if (isAlive(target)) process.kill(target.pid, 'SIGKILL');
  } catch (error) {
    if (codeOf(error) !== 'ESRCH') throw error;
  }
  if (await pollUntil(() => !isAlive(target), EXIT_TIMEOUT_MS, 5)) return;
  throw new AgentsError('timeout', `process ${target.pid} has not ended, although it was killed`);
}

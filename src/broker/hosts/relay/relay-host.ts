import { kindNamed, kindOfCommand } from '../../../kinds';
import { formatAddress } from '../../../protocol/address';
import { withDeadline } from '../../../system/wait';
import { AgentsError } from '../../../protocol/errors';
import type { HostStatus, RelayHost as RelayAddress } from '../../../protocol/host';
import type { Request } from '../../../protocol/routes';
import type { AgentRecord } from '../../agent-record';
import { CATCH_UP_MS, type AddedHost, type HostContext } from '../host';
import type { HostRecords } from '../host-records';
import { RelayConnection } from './connection';
import { WorkerList } from './worker-list';
import type { WorkerRecord } from './worker-record';

/** One broker of Agent Relay. Its workers are agents like any other. */
export class RelayHost implements AddedHost {
  readonly name: string;
  readonly lacks = {
    rename: 'belongs to its host, which cannot rename it',
    resume: 'belongs to its host, which cannot resume it',
    move: 'is an Agent Relay worker, which cannot be moved',
    files: 'is an Agent Relay worker, whose files cannot be read',
  };
  private readonly connection: RelayConnection;
  private readonly workers: WorkerList;

  constructor(
    address: RelayAddress,
    private readonly context: HostContext,
    private readonly records: HostRecords<WorkerRecord>,
  ) {
    this.name = address.name;
    this.connection = new RelayConnection(address);
    this.workers = new WorkerList(context, this.connection, records);
    let announced = '';
    this.connection.on('status', () => {
      const status = JSON.stringify(this.status);
      if (status !== announced) context.statusChanged();
      announced = status;
    });
  }

  get status(): HostStatus {
    return this.connection.status;
  }

  get problem(): Error | undefined {
    return this.connection.isOpen ? undefined : this.connection.problem;
  }

  /** The workers that an earlier broker knew are listed at once, as unreachable until Relay answers. */
  start(): void {
    for (const record of this.records.take(this.name)) this.workers.add(record, 'stored');
  }

  /** How it went shows in `status`. */
  async catchUp(): Promise<void> {
    const { connection } = this;
    const caughtUp = connection.catchUp(AbortSignal.timeout(CATCH_UP_MS));
    await withDeadline(caughtUp, CATCH_UP_MS, () => connection.problem).catch(() => {});
  }

  /** A worker gets Relay's own environment and, by default, Relay's own folder. */
  async spawn(request: Request<'spawn'>): Promise<string> {
    checkOptions(request);
    const { name, command, cwd, kind, size } = request;
    const { connection, workers } = this;
    const address = formatAddress({ name, host: this.name });
    if (workers.get(name) ?? workers.launches.has(name)) {
      const hint = `Choose another, or free it: agents kill ${address}`;
      throw new AgentsError('conflict', `the name ${address} is already taken`, hint);
    }
    const kinds = this.context.userKinds();
    workers.launches.set(name, {
      command,
      cwd: cwd ?? '',
      kind: (kind === undefined ? kindOfCommand(command, kinds) : kindNamed(kind, kinds)).name,
      kindIsExplicit: kind !== undefined,
    });
    try {
      const [cli, ...args] = command;
      await connection.api.spawn({ name, cli, args, cwd });
      await connection.refresh();
    } finally {
      workers.launches.delete(name);
    }
    const worker = workers.get(name);
    if (!worker) throw new AgentsError('not_running', `${address} ended as soon as it had started`);
    if (size) await worker.setFirstSize(size);
    return worker.id;
  }

  async save(agent: AgentRecord): Promise<void> {
    const worker = this.workers.get(agent.name);
    if (worker?.id === agent.id) await worker.save({ agent });
  }

  forget(id: string): Promise<void> {
    return this.records.remove(id);
  }

  async stop(): Promise<void> {
    await Promise.all(this.workers.all().map((worker) => worker.detach()));
    this.connection.close();
  }

  async close(): Promise<void> {
    const workers = this.workers.all();
    this.connection.removeAllListeners();
    await this.stop();
    for (const { agent } of workers) agent.unlist();
    await Promise.all(workers.map(({ id }) => this.forget(id)));
  }
}

function checkOptions({ env = {}, worktree, mcp }: Request<'spawn'>): void {
  const flags = { '--env': Object.keys(env).length > 0, '--worktree': worktree, '--mcp': mcp };
  for (const [flag, given] of Object.entries(flags)) {
    if (given)
      throw new AgentsError('unsupported', `a Relay worker cannot be started with ${flag}`);
  }
}

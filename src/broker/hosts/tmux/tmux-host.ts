import { basename } from 'node:path';
import { AgentsError } from '../../../protocol/errors';
import type { HostStatus, TmuxHost as TmuxAddress } from '../../../protocol/host';
import { MAX_AGENTS } from '../../../protocol/limits';
import { platform } from '../../../system/platform';
import { withDeadline } from '../../../system/wait';
import type { AgentRecord } from '../../agent-record';
import { logged } from '../../log';
import { CATCH_UP_MS, LINGER_MS, type AddedHost, type HostContext } from '../host';
import type { HostRecords } from '../host-records';
import type { ControlClient } from './control-client';
import { placeOf, type PaneFacts } from './facts';
import { TmuxPane } from './pane';
import { commandOf, nameOf, recordOf, type PaneRecord } from './pane-record';
import { TmuxServer, type Listing } from './server';

/** How long a stop of our broker waits to give back the sizes. */
const DETACH_TIMEOUT_MS = 2000;
const ALTERNATE_OFF = '\x1b[?1049l';

/** One tmux server on this machine. Its panes are agents like any other. */
export class TmuxHost implements AddedHost {
  readonly name: string;
  readonly lacks = { resume: 'is a pane of tmux: start it again there' };
  private readonly server: TmuxServer;
  /** By place. A pane that tmux keeps open after its program has ended stays here too. */
  private readonly panes = new Map<string, TmuxPane>();
  private readonly byId = new Map<string, TmuxPane>();
  private stopped = false;

  constructor(
    address: TmuxAddress,
    private readonly context: HostContext,
    private readonly records: HostRecords<PaneRecord>,
  ) {
    this.name = address.name;
    const followedBy = (client: ControlClient, id: string) => {
      const pane = this.byId.get(id);
      return pane?.client === client ? pane : undefined;
    };
    this.server = new TmuxServer(address, (listing) => this.reconcile(listing))
      .on('output', (client, id, bytes) => {
        // A pane that was left out for showing our TUI may be done with that.
        if (!this.byId.has(id) && bytes.includes(ALTERNATE_OFF)) void this.server.refresh();
        followedBy(client, id)?.copy.receive(bytes);
      })
      .on('paused', (client, id) => followedBy(client, id)?.copy.fellBehind())
      .on('lost', (client) => this.panes.forEach((pane) => pane.client === client && pane.lose()))
      .on('status', () => context.statusChanged());
  }

  get status(): HostStatus {
    return this.server.status;
  }

  get problem(): Error | undefined {
    return this.status.state === 'connected' ? undefined : this.outage();
  }

  start(): void {
    for (const record of this.records.take(this.name)) this.add(record);
    void this.server.refresh();
  }

  async catchUp(): Promise<void> {
    const drawn = async () => {
      await this.server.refresh();
      const behind = [...this.panes.values()].filter(
        ({ client, copy }) => client && copy.state === 'behind',
      );
      await Promise.all(
        behind.map(({ copy, agent }) => copy.update().then(() => agent.readAgain())),
      );
    };
    await withDeadline(drawn(), CATCH_UP_MS, () => this.outage()).catch(() => {});
  }

  spawn(): Promise<string> {
    const hint = 'Open a pane in tmux, and it shows here; or spawn the agent without @HOST.';
    throw new AgentsError(
      'unsupported',
      `${this.name} is a tmux server, where we start nothing`,
      hint,
    );
  }

  async save(agent: AgentRecord): Promise<void> {
    await [...this.panes.values()]
      .find(({ record }) => record.agent.id === agent.id)
      ?.save({ agent });
  }

  forget(id: string): Promise<void> {
    return this.records.remove(id);
  }

  async stop(): Promise<void> {
    this.stopped = true;
    const detached = Promise.all([...this.panes.values()].map((pane) => pane.detach()));
    await withDeadline(detached, DETACH_TIMEOUT_MS, () => this.outage()).catch(
      logged('leaving tmux'),
    );
    this.server.close();
  }

  async close(): Promise<void> {
    await this.stop();
    const panes = [...this.panes.values()];
    for (const { agent } of panes) agent.unlist();
    await Promise.all(panes.map(({ record }) => this.forget(record.agent.id)));
  }

  private outage(): AgentsError {
    const cause = this.status.reason ?? `the tmux server of ${this.name} has not answered yet`;
    return new AgentsError('unreachable', cause, 'See "agents host ls".');
  }

  private async reconcile({ panes, people }: Listing): Promise<void> {
    /** Each pane's rows, one for each session that has its window. */
    const places = new Map<string, PaneFacts[]>();
    for (const facts of panes.sort((a, b) => Number(a.id.slice(1)) - Number(b.id.slice(1))))
      places.set(placeOf(facts), [...(places.get(placeOf(facts)) ?? []), facts]);
    for (const place of this.panes.keys())
      if (!places.has(place) && !this.stopped) this.drop(place);

    for (const [place, rows] of places) {
      const feeding = rows.find(
        ({ session }) => session === this.panes.get(place)?.client?.session,
      );
      const facts = feeding ?? rows.find(({ session }) => this.server.clientOf(session));
      const client = facts && this.server.clientOf(facts.session);
      if (!facts || !client) continue;
      const attended = people.some((person) =>
        rows.some(({ session }) => session === person.session),
      );
      const pane = await this.paneOf(client, facts).catch(() => undefined);
      if (!pane || this.stopped || client.closed) continue;
      this.byId.set(facts.id, pane);
      pane.found(client, facts, people, attended);
    }
  }

  /** The source for the process that the pane has now, if it is to have one. */
  private async paneOf(client: ControlClient, facts: PaneFacts): Promise<TmuxPane | undefined> {
    const place = placeOf(facts);
    const known = this.panes.get(place);
    const isSame = known?.pid === Number(facts.pid);
    if (facts.dead === '1') {
      await known?.copy.update();
      const code = isSame && !known.ended ? await exitCodeOf(client, facts) : null;
      if (known && !known.ended) this.end(known, code);
      return undefined;
    }
    if (await showsOurTui(facts)) return void this.drop(place);
    if (isSame) return known;
    if (!known && this.panes.size >= MAX_AGENTS) return undefined;
    const command = await commandOf(client, facts);
    if (this.stopped) return undefined;
    this.drop(place);
    const name = known?.record.agent.name ?? this.freeName(nameOf(facts));
    const record = recordOf(this.name, name, facts, command, this.context.userKinds());
    const pane = this.add({ ...record, loan: known?.record.loan ?? null });
    pane.save({}).catch(logged('saving a tmux pane'));
    return pane;
  }

  /** Only `agents rename` can have taken it. */
  private freeName(name: string): string {
    const isTaken = [...this.panes.values()].some(({ record }) => record.agent.name === name);
    return isTaken ? this.freeName(`${name}_`) : name;
  }

  private add(record: PaneRecord): TmuxPane {
    const { context } = this;
    // Two records of one place are what a crash between a removal and a save leaves.
    this.drop(record.place);
    const pane = new TmuxPane({
      record,
      adopt: (source) => context.adopt(record.agent, source),
      save: (changed) => this.records.save(changed),
      userKinds: () => context.userKinds(),
      historyRows: () => context.scrollback(),
      refresh: () => this.server.refresh(),
      problem: () => this.outage(),
    });
    this.panes.set(record.place, pane);
    return pane;
  }

  private end(pane: TmuxPane, code: number | null): void {
    pane.exit(code);
    for (const [id, each] of this.byId) if (each === pane) this.byId.delete(id);
    this.forget(pane.record.agent.id).catch(logged('forgetting a tmux pane'));
  }

  private drop(place: string): void {
    const pane = this.panes.get(place);
    if (!pane) return;
    this.panes.delete(place);
    if (!pane.ended) this.end(pane, null);
    setTimeout(() => pane.agent.unlist(), LINGER_MS).unref();
  }
}

/** tmux 3.3 often misses the signal of a pane's end, and learns the code only when another child ends. */
async function exitCodeOf(client: ControlClient, facts: PaneFacts): Promise<number | null> {
  const again = `run-shell true ; display-message -p -t ${facts.id} '#{pane_dead_status}'`;
  const status =
    facts.deadStatus || (await client.ask(again, 2, (reply) => reply[1]?.[0]).catch(() => ''));
  return status ? Number(status) : null;
}

/** A TUI that showed its own pane would show itself without end. */
async function showsOurTui({ alternate, pid, tty }: PaneFacts): Promise<boolean> {
  const group =
    alternate === '1'
      ? await platform.foregroundGroup({ pid: Number(pid), tty }).catch(() => [])
      : [];
  return group.some(({ argv }) => {
    const at = argv.findIndex((word) => /^agents(\.js)?$/.test(basename(word)));
    const isOurs = at > 0 && basename(argv[0] ?? '').startsWith('node');
    return isOurs && /^(tui|attach|demo|up|-.*|)$/.test(argv[at + 1] ?? '');
  });
}

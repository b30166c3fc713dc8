import { EventEmitter, once } from 'node:events';
import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { FileWatch } from '../../../config/file-watch';
import type { UserKinds } from '../../../kinds/kind';
import { AgentsError, messageOf } from '../../../protocol/errors';
import type { HostStatus, TmuxHost } from '../../../protocol/host';
import { printableLine } from '../../../protocol/text';
import { platform } from '../../../system/platform';
import { oneAtATime } from '../../../system/serial-queue';
import { waitUntil, withDeadline } from '../../../system/wait';
import { foregroundOf } from '../../reading/foreground';
import { ControlClient, runTmux, tmuxCommand } from './control-client';
import {
  LIST_CLIENTS,
  PANE_FORMAT,
  parsePanes,
  parsePeople,
  SUBSCRIBE,
  type ClientFacts,
  type PaneFacts,
} from './facts';

const ANSWER_MS = 10_000;
/** A server makes its socket before its first session. After these tries, only a new socket or a command brings another. */
const RETRY_MS = [100, 250, 500, 1000, 2000, 5000];
const NO_SERVER = /no server running|No such file or directory|Connection refused/;
/** These come often, and change nothing that we keep. */
const IGNORED = /^%(continue|(unlinked-)?window-renamed|session-renamed|paste-buffer-|message)/;

export interface Listing {
  panes: PaneFacts[];
  people: ClientFacts[];
}

interface ServerEvents {
  output: [client: ControlClient, pane: string, bytes: string];
  /** tmux has stopped sending this pane's output, since we fell behind. */
  paused: [client: ControlClient, pane: string];
  lost: [client: ControlClient];
  status: [];
}

/** The words of each line that a command prints, without attaching. Nothing if there is no server. */
async function askOnce(address: TmuxHost, args: string[]): Promise<string[][] | undefined> {
  const child = runTmux(tmuxCommand(address, args));
  await once(child, 'spawn').catch((error: unknown) => {
    throw new AgentsError('failed', `tmux cannot be run: ${messageOf(error)}`);
  });
  const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  const silent = () =>
    new AgentsError('unreachable', `the tmux server at ${address.target} does not answer`);
  const [listed, said] = await withDeadline(ended, ANSWER_MS, silent).finally(() =>
    child.kill('SIGKILL'),
  );
  if (child.exitCode === 0)
    return listed
      .split('\n')
      .filter(Boolean)
      .map((line) => line.split(' '));
  if (NO_SERVER.test(said)) return undefined;
  const hint = 'It takes tmux 3.2 or later, and the same release as the server.';
  throw new AgentsError('unreachable', `tmux: ${printableLine(said.trim())}`, hint);
}

/** The ids of a server's sessions, the one that was used last at the end. Nothing if there is no server. */
export async function listSessions(address: TmuxHost): Promise<string[] | undefined> {
  const rows = await askOnce(address, ['list-sessions', '-F', '#{session_activity} #{session_id}']);
  const inOrder = rows?.sort((a, b) => a.join().localeCompare(b.join(), 'en', { numeric: true }));
  return inOrder?.map(([, id = '']) => id);
}

export async function countAgents(address: TmuxHost, kinds: UserKinds): Promise<number> {
  const isThere = existsSync(address.target);
  const rows =
    isThere && (await askOnce(address, ['list-panes', '-a', '-F', '#{pane_pid} #{pane_tty}']));
  const terminals = new Map((rows || []).map(([pid, tty = '']) => [Number(pid), tty]));
  const groups = await Promise.all(
    [...terminals].map(([pid, tty]) => platform.foregroundGroup({ pid, tty }).catch(() => [])),
  );
  return groups.filter((group) => foregroundOf(group, kinds)?.kind?.isAgent).length;
}

export function noServer({ target }: TmuxHost): AgentsError {
  return new AgentsError(
    'unreachable',
    `no tmux server is running at ${target}`,
    'Start tmux, or name its socket.',
  );
}

/** One tmux server, followed through a control client for each of its sessions, across its restarts. */
export class TmuxServer extends EventEmitter<ServerEvents> {
  status: HostStatus = { state: 'connecting', reason: null };
  private readonly clients = new Map<string, ControlClient>();
  private readonly socketWatch: FileWatch;
  private retry?: NodeJS.Timeout;
  private failures = 0;
  private closed = false;

  constructor(
    private readonly address: TmuxHost,
    /** Is given all that the server has now. With no server, that is nothing. */
    private readonly listed: (listing: Listing) => Promise<void>,
  ) {
    super();
    this.socketWatch = new FileWatch(address.target, () => {
      this.failures = 0;
      void this.refresh();
    });
  }

  clientOf(session: string): ControlClient | undefined {
    const client = this.clients.get(session);
    return client?.attached ? client : undefined;
  }

  /** Lists the panes again, connecting if need be. How it went shows in `status`. */
  readonly refresh = oneAtATime(async () => {
    clearTimeout(this.retry);
    try {
      await this.list();
      this.failures = 0;
      this.enter({ state: 'connected', reason: null });
    } catch (error) {
      const wait = RETRY_MS[this.failures++];
      if (wait && !this.closed) this.retry = setTimeout(() => void this.refresh(), wait);
      this.enter({ state: 'unreachable', reason: messageOf(error) });
    }
  });

  close(): void {
    this.closed = true;
    this.removeAllListeners();
    this.socketWatch.close();
    clearTimeout(this.retry);
    for (const client of this.clients.values()) client.close();
  }

  private async list(): Promise<void> {
    if (this.closed) return;
    if (this.clients.size === 0) {
      const sessions = await listSessions(this.address);
      if (!sessions?.length) {
        await this.listed({ panes: [], people: [] });
        throw noServer(this.address);
      }
      // In this order, so that a plain `tmux attach` still goes to the session that was used last.
      await this.attach(sessions);
    }
    const [client] = this.clients.values();
    if (!client) throw new AgentsError('unreachable', 'tmux does not let a control client attach');
    const line = `list-panes -a -F ${PANE_FORMAT} ; ${LIST_CLIENTS}`;
    const listing = await client
      .ask(line, 2, ([panes, people]) => ({
        panes: parsePanes(panes),
        people: parsePeople(people),
      }))
      // Its session has ended meanwhile, which says nothing about the others.
      .catch((error: unknown) => (client.closed ? undefined : Promise.reject(error as Error)));
    if (!listing) return this.list();
    const missing = listing.panes
      .map(({ session }) => session)
      .filter((id) => !this.clients.has(id));
    if (await this.attach([...new Set(missing)])) return this.list();
    await this.listed(listing);
  }

  /** One at a time: tmux 3.3 can crash when it notifies a control client that is still connecting. */
  private async attach(sessions: string[]): Promise<boolean> {
    let any = false;
    for (const session of sessions) {
      if (this.closed) break;
      const client = this.follow(new ControlClient(this.address, session));
      const settled = () => client.attached || client.closed || undefined;
      await waitUntil(settled, { on: [[client, 'attached', 'closed']], withinMs: ANSWER_MS });
      if (client.attached) client.ask(SUBSCRIBE, 1, () => {}).catch(() => {});
      else client.close();
      any ||= client.attached;
    }
    return any;
  }

  private follow(client: ControlClient): ControlClient {
    this.clients.set(client.session, client);
    return client
      .on('output', (pane, bytes) => this.emit('output', client, pane, bytes))
      .on('notice', (name, pane) => {
        if (name === '%pause') this.emit('paused', client, pane);
        else if (!IGNORED.test(name)) void this.refresh();
      })
      .on('silent', () => this.enter({ state: 'unreachable', reason: 'tmux does not answer' }))
      .on('closed', () => {
        this.clients.delete(client.session);
        this.emit('lost', client);
        if (client.attached) void this.refresh();
      });
  }

  private enter(status: HostStatus): void {
    if (status.state === this.status.state && status.reason === this.status.reason) return;
    this.status = status;
    this.emit('status');
  }
}

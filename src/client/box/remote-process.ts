import { spawn, type ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { Box, ExecHost, SshHost } from '../../protocol/host';
import { printableLine } from '../../protocol/text';
import { signalGroup } from '../../system/process-group';
import { diagnose, LinkFailure, NO_SSH, REACHED } from './failure';

/** Enough of stderr to hold the cause of a failure. */
const KEPT_LINES = 40;
const MAX_LINE_CHARS = 1000;
/** A ProxyCommand that outlives ssh holds its stderr open. */
const LAST_WORDS_MS = 200;
/** A signature that needs nobody is made, and accepted, sooner than this. */
const SIGNING_MS = 2000;

/** None of these bears on host keys or on authentication: those are the person's to configure. */
const OPTIONS = [
  // What a Host entry sets up for a login has no place on this connection.
  'RemoteCommand=none',
  'ClearAllForwardings=yes',
  'PermitLocalCommand=no',
  // It may use the person's shared connection, but must not leave one behind.
  'ControlMaster=no',
  // A snapshot shrinks severalfold, and so does the wait of an echo behind it.
  'Compression=yes',
  // These end an ssh whose client was killed during an outage.
  'ServerAliveInterval=5',
  'ServerAliveCountMax=3',
  // Only the log tells a key that waits for a touch from a link that has stalled.
  'LogLevel=DEBUG1',
];
/** The timeout also runs while a person types the password of a jump host. */
const UNATTENDED = ['BatchMode=yes', 'ConnectTimeout=9'];
/**
 * One real socket for both directions. Over a pair of pipes `node:http2` needs a wrapper, whose
 * assertions end the process when a link is cut in mid-write.
 */
const ON_SOCKET = '"$@" <&3 >&3 3>&-';
const RUN_SSH = `command -v ssh >/dev/null || { echo ${NO_SSH} >&2; exit 127; }; exec ssh ${ON_SOCKET}`;
const LOG_LINE =
  /^(debug\d: |OpenSSH_|Authenticated (to|using) |Transferred: |Bytes per second: |Killed by signal)/;

type Stage = 'connecting' | 'signing' | 'authenticated';
const STAGES: [RegExp, Stage][] = [
  [/^Authenticated to |mux_client_request_session/, 'authenticated'],
  [/Server accepts key/, 'signing'],
  [/Authentications that can continue|Authenticating to/, 'connecting'],
];

export interface RemoteOptions {
  /** ssh may ask its questions on the terminal, which the caller has left to it. */
  prompts?: boolean;
  /** Pass over a shared connection, which may be the very one that has stalled. */
  unshared?: boolean;
}

/** How /bin/sh is run here, so that `command` runs there. */
interface Way {
  args: string[];
  env: NodeJS.ProcessEnv;
  cwd?: string;
}

function overSsh(host: SshHost, command: string, { prompts, unshared }: RemoteOptions): Way {
  const settings = [
    ...OPTIONS,
    ...(prompts ? [] : UNATTENDED),
    ...(unshared ? ['ControlPath=none'] : []),
  ];
  const config = host.config ? ['-F', host.config] : [];
  const flags = ['-T', ...config, ...settings.flatMap((each) => ['-o', each])];
  return {
    args: ['-c', RUN_SSH, 'sh', ...flags, '--', host.target, command],
    // BatchMode does not reach the ssh of a ProxyJump. With no terminal and no askpass, none can ask.
    env: prompts ? process.env : { ...process.env, SSH_ASKPASS_REQUIRE: 'never' },
  };
}

function throughCommand({ target, folder }: ExecHost, command: string): Way {
  // `nsenter` and its like pass on their environment, and ours would lead back to our own broker.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('AGENTS_'));
  return {
    args: [
      '-c',
      `${target} ${ON_SOCKET}`,
      'sh',
      '/bin/sh',
      '-c',
      `echo ${REACHED} >&2; ${command}`,
    ],
    env: Object.fromEntries(inherited),
    cwd: existsSync(folder) ? folder : '/',
  };
}

const running = new Set<RemoteProcess>();
process.on('exit', () => running.forEach((each) => each.end()));

/** One command on a box, by way of the system's `ssh` or of the host's own command. */
export class RemoteProcess {
  /** The remote command's stdin and stdout. */
  readonly socket: Socket;
  /** Resolves when it has ended: with why, if that was a failure. */
  readonly ended: Promise<{ code: number | null; failure: LinkFailure }>;
  /** Resolves if a key keeps it waiting. */
  readonly wantsTouch: Promise<LinkFailure>;
  private readonly child: ChildProcess;
  private readonly lines: string[] = [];
  private unfinishedLine = '';
  private stage: Stage = 'connecting';
  private signingTimer?: NodeJS.Timeout;
  private keptWaiting = () => {};

  constructor(
    private readonly host: Box,
    command: string,
    private readonly options: RemoteOptions = {},
  ) {
    const { args, ...place } =
      host.type === 'ssh' ? overSsh(host, command, options) : throughCommand(host, command);
    this.child = spawn('/bin/sh', args, {
      ...place,
      stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
      detached: !options.prompts,
    });
    running.add(this);
    this.socket = (this.child.stdio[3] as Socket).on('error', () => {});
    this.child.stderr?.setEncoding('utf8').on('data', (text: string) => this.hear(text));
    this.wantsTouch = new Promise((resolve) => (this.keptWaiting = () => resolve(this.stalled())));
    this.ended = new Promise((resolve) => {
      const finish = (code: number | null, failure: LinkFailure) => {
        this.end();
        resolve({ code, failure });
      };
      const exited = (code: number | null) => {
        this.hear('\n');
        const cancelled = this.child.signalCode === 'SIGINT';
        finish(
          code,
          cancelled ? new LinkFailure(host, 'cancelled') : diagnose(host, code, this.lines),
        );
      };
      this.child.on('error', (error) =>
        finish(null, new LinkFailure(host, 'noConnection', error.message)),
      );
      this.child.on('close', exited);
      this.child.on('exit', (code) => setTimeout(exited, LAST_WORDS_MS, code).unref());
    });
  }

  /** Why it has got no further, for a caller that has waited long enough. */
  stalled(): LinkFailure {
    return new LinkFailure(this.host, this.stage === 'signing' ? 'unconfirmed' : 'silent');
  }

  /** Ends it with its ProxyCommand, and leaves nothing for this process to wait for. */
  end(): void {
    const { child } = this;
    clearTimeout(this.signingTimer);
    if (!running.delete(this) || child.pid === undefined) return;
    for (const signal of ['SIGTERM', 'SIGCONT'] as const) {
      if (this.options.prompts) child.kill(signal);
      else signalGroup(child.pid, signal);
    }
    for (const stream of child.stdio) stream?.destroy();
    child.unref();
  }

  private hear(text: string): void {
    const lines = (this.unfinishedLine + text).split('\n');
    this.unfinishedLine = lines.pop()?.slice(0, MAX_LINE_CHARS) ?? '';
    for (const line of lines.map((each) => each.trim().slice(0, MAX_LINE_CHARS))) {
      if (LOG_LINE.test(line)) this.follow(line);
      else if (line) this.keep(line);
    }
  }

  private follow(logLine: string): void {
    const [, stage] = STAGES.find(([sign]) => sign.test(logLine)) ?? [];
    if (!stage) return;
    this.stage = stage;
    clearTimeout(this.signingTimer);
    if (stage === 'signing') this.signingTimer = setTimeout(this.keptWaiting, SIGNING_MS).unref();
  }

  private keep(line: string): void {
    // What the host's own command said before it got there explains nothing.
    if (line === REACHED) this.lines.length = 0;
    if (this.lines.push(line) > KEPT_LINES) this.lines.splice(this.lines[0] === REACHED ? 1 : 0, 1);
    // Such as "Permission denied, please try again". After the login, the terminal is not ours.
    if (this.options.prompts && this.stage !== 'authenticated')
      process.stderr.write(`${printableLine(line)}\n`);
  }
}

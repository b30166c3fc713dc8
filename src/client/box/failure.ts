import { dependencies } from '../../../package.json';
import { AgentsError, messageOf, type ErrorCode } from '../../protocol/errors';
import type { HostStatus, Box } from '../../protocol/host';
import { printableLine } from '../../protocol/text';
import { DATA_FOLDER, NO_AGENTS, NO_NODE, ON_MUSL } from './remote-command';

export const NO_SSH = 'agents: no ssh on the PATH';
/** Said on an exec host before all else, since its command has no exit code that means its own failure. */
export const REACHED = 'agents: reached';

/** ssh's own failures. Any other code is that of the remote command. */
const SSH_FAILED = 255;
/** Of a line that a box wrote, in a message of ours. */
const MAX_QUOTED_CHARS = 200;

interface Cause {
  code: ErrorCode;
  /** What would put it right: a person answering ssh, or `host install`. */
  needs?: 'person' | 'install';
  text: string;
  hint(host: Box): string;
}

const sshTo = (host: Box) =>
  `ssh ${host.type === 'ssh' && host.config ? `-F ${host.config} ` : ''}${host.target}`;
const tryByHand = (host: Box) =>
  host.type === 'ssh'
    ? `Check that "${sshTo(host)}" works.`
    : `Check that "echo hello | ${host.target} cat" prints hello.`;
const install = ({ name }: Box) => `Copy this build there: agents host install ${name}`;

const CAUSES = {
  unknownHost: { code: 'unreachable', text: 'unknown host', hint: tryByHand },
  changedKey: {
    code: 'unreachable',
    text: 'its host key has changed',
    hint: (host) => `Find out why before you trust it; "${sshTo(host)}" says more.`,
  },
  unknownKey: {
    code: 'unreachable',
    needs: 'person',
    text: 'its host key is not known',
    hint: (host) => `Run "${sshTo(host)}" once, and compare the fingerprint.`,
  },
  denied: {
    code: 'unreachable',
    needs: 'person',
    text: 'authentication failed',
    hint: () => 'Load your key with ssh-add, or run this on a terminal to type a password.',
  },
  unconfirmed: {
    code: 'unreachable',
    needs: 'person',
    text: 'authentication needs a touch or a confirmation',
    hint: () => 'Run this on a terminal, and confirm the use of your key.',
  },
  cancelled: {
    code: 'unreachable',
    needs: 'person',
    text: 'the login was cancelled',
    hint: tryByHand,
  },
  silent: { code: 'unreachable', text: 'no answer', hint: tryByHand },
  lost: { code: 'unreachable', text: 'the connection was lost', hint: tryByHand },
  noConnection: { code: 'unreachable', text: 'no connection', hint: tryByHand },
  badConfig: {
    code: 'failed',
    text: "ssh's config cannot be read",
    hint: (host) => `Put ${(host.type === 'ssh' && host.config) || '~/.ssh/config'} right.`,
  },
  noSsh: { code: 'failed', text: 'ssh cannot be run', hint: () => 'Install the OpenSSH client.' },
  noNode: {
    code: 'failed',
    needs: 'install',
    text: 'Node is not installed there',
    hint: ({ name }) => `Install Node 20.20 or later there, then run: agents host install ${name}`,
  },
  noAgents: {
    code: 'failed',
    needs: 'install',
    text: 'agents is not installed there',
    hint: install,
  },
  musl: {
    code: 'failed',
    text: "its C library is musl, as on Alpine, and node-pty's ready-made binary crashes on that",
    hint: ({ name }) =>
      'Use an image with glibc, or compile node-pty there: apk add build-base python3 && ' +
      `npm_config_build_from_source=true npm install --prefix ~/${DATA_FOLDER} node-pty@${dependencies['node-pty']}; ` +
      `then run here: agents host install ${name}`,
  },
  protocol: { code: 'protocol', needs: 'install', text: 'another protocol version', hint: install },
  remote: { code: 'failed', text: 'the remote command failed', hint: tryByHand },
} satisfies Record<string, Cause>;

export type CauseName = keyof typeof CAUSES;

/** Why a host cannot be used. */
export class LinkFailure extends AgentsError {
  readonly needs: Cause['needs'];
  /** The message, for a place that already names the host. */
  readonly reason: string;

  constructor(
    host: Box,
    readonly kind: CauseName,
    detail?: string,
  ) {
    const cause: Cause = CAUSES[kind];
    const quoted = detail && printableLine(detail).slice(0, MAX_QUOTED_CHARS);
    const reason = quoted ? `${cause.text} (${quoted})` : cause.text;
    super(cause.code, `${host.name} is unreachable: ${reason}`, cause.hint(host));
    this.needs = cause.needs;
    this.reason = reason;
  }
}

/** Runs `attempt` with no questions, and again with them if ssh needs a person and may ask. */
export function askingIfNeeded<T>(
  mayAsk: boolean,
  attempt: (prompts: boolean) => Promise<T>,
): Promise<T> {
  return attempt(false).catch((error: unknown) => {
    if (mayAsk && error instanceof LinkFailure && error.needs === 'person') return attempt(true);
    throw error;
  });
}

export function statusAfter(error: unknown): HostStatus {
  if (!(error instanceof LinkFailure)) return { state: 'unreachable', reason: messageOf(error) };
  return { state: error.needs === 'person' ? 'locked' : 'unreachable', reason: error.reason };
}

/** In order of rank: the first that any line matches is the cause. */
const SSH_SIGNS: [RegExp, CauseName][] = [
  [/Can't open user config file|Bad configuration option|Bad owner or permissions/, 'badConfig'],
  [/Could not resolve hostname|Name or service not known/, 'unknownHost'],
  [/host key for .* has changed|REVOKED HOST KEY/i, 'changedKey'],
  [/Host key verification failed/, 'unknownKey'],
  [/Permission denied \(|Too many authentication failures/, 'denied'],
];
const SHELL_SIGNS: [RegExp, CauseName][] = [
  [
    /\bnode(js)?\W{1,3}(command not found|not found|No such file)|(not found|Unknown command): node$/i,
    'noNode',
  ],
  [/unknown command 'bridge'/, 'protocol'],
  [/Cannot find module/, 'noAgents'],
];

/** Reads the exit code of ssh or the host's command, and what it and the remote shell wrote to stderr. */
export function diagnose(host: Box, code: number | null, lines: string[]): LinkFailure {
  if (lines.includes(NO_SSH)) return new LinkFailure(host, 'noSsh');
  if (lines.includes(NO_NODE)) return new LinkFailure(host, 'noNode');
  if (lines.includes(NO_AGENTS)) return new LinkFailure(host, 'noAgents');
  if (lines.includes(ON_MUSL)) return new LinkFailure(host, 'musl');
  const ours = code === null || (host.type === 'ssh' ? code === SSH_FAILED : lines[0] !== REACHED);
  lines = lines.filter((line) => line !== REACHED);
  // A start-up file may complain of a missing command too, but it does so before ours runs.
  const evidence = !ours && code === 127 ? lines.slice(-1) : lines;
  for (const [sign, cause] of ours ? (host.type === 'ssh' ? SSH_SIGNS : []) : SHELL_SIGNS) {
    const line = evidence.findLast((each) => sign.test(each));
    if (line) return new LinkFailure(host, cause, line);
  }
  if (ours) return new LinkFailure(host, 'noConnection', lines.at(-1));
  if (code === 127) return new LinkFailure(host, 'noAgents', lines.at(-1));
  const said = lines.findLast((line) => /^agents: |^\w*Error\b/.test(line)) ?? lines.at(-1);
  return new LinkFailure(host, 'remote', said ?? `exit code ${code}, and no sign of agents`);
}

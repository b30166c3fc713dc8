// A PTY hangs up only when the last descriptor of its master closes. The keeper is a small shell that
// holds a copy of each, and waits on a pipe from the broker. When the broker ends, the pipe closes, and
// the keeper starts the next broker, which inherits them. Nothing passes through it.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import type { Home } from '../../config/home';
import { KEEPER_VARIABLE } from '../../config/owner';
import { readText } from '../../config/toml-file';
import { AgentsError } from '../../protocol/errors';
import { spawnChild } from '../../system/child';
import { identify, isAlive, type ProcessIdentity } from '../../system/process-identity';
import { renewClaim } from '../claim-home';
import { log } from '../log';
import { descriptorsOf, INHERITANCE, type HeldAgent } from './inheritance';
import { installedFile, OwnBuild } from './own-build';

/** The exit code with which a broker tells its keeper to let the terminals go. */
export const NOT_NEEDED = 69;
/** A broker that has lasted this long, or has answered a command, is taken to work. */
const PROOF_MS = 5000;
/** After so many in a row that did not, the keeper waits for a command. */
const MAX_UNPROVEN = 8;
/** Agents often end together, and one new keeper does for them all. */
const RELEASE_MS = 50;
const RETRY_MS = 250;

/**
 * A broker that starts makes a keeper of its own and kills this one, so each line is reached only if
 * all before it have failed. Stopped, it goes on holding the terminals, and the next command wakes it.
 * Paths come in the environment, so that `pkill -f broker.js` spares it.
 */
const SCRIPT = `
start() { "$1" "$2" </dev/null; set -- $?; [ $1 != ${NOT_NEEDED} ] || exit; return $1; }
export AGENTS_KEEPER_PID=$$
while read -r _; do AGENTS_KEEPER_UNPROVEN=0; done
[ "$AGENTS_KEEPER_UNPROVEN" -lt ${MAX_UNPROVEN} ] || kill -STOP $$
while :; do
  unset AGENTS_KEEPER_FAILED
  if [ -f "$AGENTS_KEEPER_NEXT" ]; then . "$AGENTS_KEEPER_NEXT"; export AGENTS_KEEPER_FAILED=$?; fi
  for _ in 1 2; do
    start "$AGENTS_KEEPER_NODE" "$AGENTS_KEEPER_COPY"
    start node "$AGENTS_KEEPER_COPY"
  done
  start "$AGENTS_KEEPER_NODE" "$AGENTS_KEEPER_INSTALLED"
  start node "$AGENTS_KEEPER_INSTALLED"
  kill -STOP $$
done`;

/** What the keeper holds for one agent. */
export interface Holding {
  readonly held: HeldAgent;
  /** Its descriptors have been passed to a child. */
  passed(): void;
}

/** Sees to it that there is a keeper, and that it holds what the broker holds. */
export class Keeper {
  /** Why this broker is here in place of the build that was asked for. */
  readonly fallback?: string;
  private readonly holdings = new Set<Holding>();
  private readonly build: OwnBuild;
  private child?: ChildProcess;
  private process = INHERITANCE?.keeper;
  private unproven = (INHERITANCE?.unproven ?? 0) + 1;
  private active = false;
  private due?: NodeJS.Timeout;

  constructor(private readonly home: Home) {
    this.build = new OwnBuild(home);
    if (INHERITANCE?.failedStatus === undefined) return;
    const cause = readText(home.startFailure) ?? `it ended with status ${INHERITANCE.failedStatus}`;
    this.fallback = `the new build cannot start, so the old one carries on: ${cause}`;
  }

  /** Null while a crash would end the agents. */
  get pid(): number | null {
    return this.child?.pid ?? null;
  }

  get warnings(): string[] {
    return this.fallback ? [this.fallback] : [];
  }

  /** Throws unless a keeper holds all that the broker does. */
  check(): void {
    if (this.due || !this.child) this.replace();
    if (!this.due && this.child) return;
    throw new AgentsError('failed', 'the broker cannot start a keeper', `See ${this.home.log}.`);
  }

  /** The broker has started. Until now, the keeper that started it would have tried another. */
  begin(): void {
    this.active = true;
    this.restore();
    rmSync(this.home.nextBuild, { force: true });
    setTimeout(() => this.proven(), PROOF_MS).unref();
  }

  /** Also for when files have been deleted. */
  restore(): void {
    try {
      this.build.keep();
    } catch (error) {
      log('copying the build failed', error);
    }
    this.replace();
  }

  proven(): void {
    if (this.unproven > 0) this.child?.stdin?.write('\n');
    this.unproven = 0;
  }

  /** Call it again when its descriptors change. */
  hold(holding: Holding): void {
    this.holdings.add(holding);
    this.replace();
  }

  release(holding: Holding): void {
    if (this.holdings.delete(holding)) this.replaceIn(RELEASE_MS);
  }

  /** From here on, the end of the broker is the end of its agents. */
  async end(): Promise<void> {
    this.active = false;
    const exited = this.child && once(this.child, 'exit');
    this.kill();
    await exited;
    this.build.remove();
  }

  /** A child's descriptors cannot be changed, so a new keeper takes the place of the old. */
  replace(): void {
    clearTimeout(this.due);
    this.due = undefined;
    if (!this.active) return;
    try {
      const child = this.spawn();
      const started = child.pid === undefined ? undefined : identify(child.pid);
      if (!started) return this.replaceIn(RETRY_MS);
      // First, so that the claim never names only the dead while a keeper lives.
      this.claim(started);
      this.kill();
      this.child = child;
      this.process = started;
    } catch (error) {
      log('replacing the keeper failed', error);
      this.replaceIn(RETRY_MS);
    }
  }

  private claim(keeper: ProcessIdentity): void {
    try {
      renewClaim(this.home, keeper);
    } catch (error) {
      // The older claim still names this broker.
      log('naming the keeper failed', error);
    }
  }

  private replaceIn(ms: number): void {
    this.due ??= setTimeout(() => this.replace(), ms).unref();
  }

  private spawn(): ChildProcess {
    const { home } = this;
    const held = [...this.holdings].map((holding) => holding.held);
    const child = spawnChild('/bin/sh', ['-c', SCRIPT, 'agents-keeper'], {
      cwd: '/',
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
      pass: held.flatMap(descriptorsOf),
      env: {
        ...process.env,
        ...home.env,
        [KEEPER_VARIABLE]: home.state,
        AGENTS_KEEPER_HELD: JSON.stringify(held),
        AGENTS_KEEPER_UNPROVEN: String(this.unproven),
        AGENTS_KEEPER_NEXT: home.nextBuild,
        AGENTS_KEEPER_NODE: process.execPath,
        AGENTS_KEEPER_COPY: this.build.entry,
        AGENTS_KEEPER_INSTALLED: installedFile('broker.js'),
      },
    });
    child.on('error', (error) => log('starting a keeper failed', error));
    for (const holding of this.holdings) holding.passed();
    if (child.pid === undefined) return child;
    child.stdin.on('error', () => {});
    return child.on('exit', () => {
      if (this.child !== child) return;
      this.child = undefined;
      log('the keeper was killed');
      this.replaceIn(RELEASE_MS);
    });
  }

  private kill(): void {
    if (this.child) this.child.kill('SIGKILL');
    else if (this.process && isAlive(this.process)) process.kill(this.process.pid, 'SIGKILL');
    this.child = this.process = undefined;
  }
}

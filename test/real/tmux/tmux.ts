import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { BrokerClient } from '../../../src/client/broker-client';
import { localTransport } from '../../../src/client/local-broker';
import { BASH } from '../../support/sandbox';
import { TestTerminal } from '../../support/terminal';

/** `.ci/run` installs it. Elsewhere, the tests that need it are skipped until somebody does. */
const NEWEST = fileURLToPath(
  new URL('../../../node_modules/.cache/conda-tmux/bin/tmux', import.meta.url),
);
export const BUILDS = [
  { build: 'Debian', program: '/usr/bin/tmux', missing: false },
  { build: 'conda-forge', program: NEWEST, missing: !existsSync(NEWEST) },
];

/** A real tmux server, which is the default one of its sandbox. It is added as the host `t`. The `tmux` on the PATH is always Debian's. */
export class Tmux {
  socket;
  private broker;

  constructor(
    private box,
    private program = '/usr/bin/tmux',
  ) {
    this.socket = join(box.env.TMUX_TMPDIR, `tmux-${process.getuid()}`, 'default');
    mkdirSync(dirname(this.socket), { mode: 0o700 });
    this.broker = new BrokerClient(localTransport(box.home));
    onTestFinished(() => this.stop());
  }

  run(...args) {
    const { env } = this.box;
    const options = { env, cwd: env.HOME, encoding: 'utf8', stdio: 'pipe' };
    return execFileSync(
      this.program,
      ['-S', this.socket, '-f', '/dev/null', ...args],
      options,
    ).trimEnd();
  }

  session(name, command = BASH, flags = []) {
    this.run('new-session', '-d', '-s', name, '-x', '100', '-y', '20', ...flags, ...command);
  }

  add() {
    return this.box.ok('host', 'add', 't', '--tmux', 'default');
  }

  stop() {
    try {
      this.run('kill-server');
    } catch {
      // It has ended with its last pane.
    }
  }

  format(pane, format) {
    return this.run('display-message', '-p', '-t', pane, format);
  }

  text(pane, ...flags) {
    return this.run('capture-pane', '-p', '-t', pane, ...flags);
  }

  async shows(pane, expected) {
    await expect.poll(() => this.text(pane)).toMatch(expected);
  }

  /** A person, on tmux's own client. */
  async attach(session, size = {}) {
    const command = [this.program, '-S', this.socket, 'attach', '-t', session];
    const terminal = new TestTerminal(command, { env: this.box.env, ...size });
    onTestFinished(() => terminal.close());
    await terminal.waitFor(`[${session}]`);
    return terminal;
  }

  /** Unlike `agents ls`, this makes the broker ask tmux nothing. */
  agent(name) {
    return this.broker.call('get', { agent: { name, host: 't' } }).catch(() => undefined);
  }

  async reaches(name, fields) {
    await expect.poll(() => this.agent(name)).toMatchObject(fields);
  }
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { BASH } from '../../support/sandbox';
import { RealSandbox, RELAY_BROKER } from '../support/real-sandbox';
import { Front } from './front';
import { HostedService } from './hosted-service';

/** The real Relay broker, in the sandbox's project folder, and a second client of it. */
export class Relay {
  state;
  url;
  key;
  private process;

  /** Only a `RealSandbox` will do: making one proves that nothing but loopback can be reached. */
  constructor(
    private box: RealSandbox,
    public service: HostedService = undefined,
  ) {
    this.state = join(box.project, '.agentworkforce', 'relay');
    onTestFinished(() => this.stop('SIGKILL'));
  }

  async start() {
    const { box, service, state } = this;
    const mode = service ? [] : ['--local-only'];
    const hosted = service && { RELAYCAST_BASE_URL: service.url, RELAY_NODE_TOKEN: 'nt_live_test' };
    const env = { ...box.env, AGENTS_HOME: undefined, ...hosted };
    this.process = spawn(RELAY_BROKER, ['init', ...mode, '--persist', '--state-dir', state], {
      cwd: box.project,
      env: { ...env, TMPDIR: box.dir, DO_NOT_TRACK: '1', AGENT_RELAY_TELEMETRY_DISABLED: '1' },
      stdio: 'ignore',
    });
    await expect.poll(() => this.discover()).toBe(2);
    if (service) await expect.poll(() => service.hasBroker).toBe(true);
  }

  async stop(signal = 'SIGTERM') {
    const child = this.process;
    this.process = undefined;
    if (child?.kill(signal)) await once(child, 'exit');
  }

  async call(method, path, body = undefined) {
    const response = await fetch(this.url + path, {
      method,
      headers: { 'x-api-key': this.key, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    expect(response.status, `${method} ${path}: ${text}`).toBe(200);
    return JSON.parse(text);
  }

  /** Asks about one worker, as in `of('a', 'GET', 'pending')`. */
  of(name, method, route, body = undefined) {
    return this.call(method, `/api/spawned/${encodeURIComponent(name)}/${route}`, body);
  }

  spawn(name, [cli, ...args] = BASH, more = {}) {
    // With a token of its own, a worker needs next to nothing of the hosted service.
    const token = this.service && { agent_token: 'at_live_test', channels: [] };
    return this.call('POST', '/api/spawn', { name, cli, args, ...token, ...more });
  }

  release(name) {
    return this.call('DELETE', `/api/spawned/${encodeURIComponent(name)}`, {});
  }

  type(name, data) {
    return this.call('POST', `/api/input/${encodeURIComponent(name)}`, { data });
  }

  resize(name, body) {
    return this.call('POST', `/api/resize/${encodeURIComponent(name)}`, body);
  }

  async workers() {
    return (await this.call('GET', '/api/spawned')).agents;
  }

  async size(name) {
    const { cols, rows } = await this.of(name, 'GET', 'snapshot');
    return { cols, rows };
  }

  async text(name) {
    return (await this.of(name, 'GET', 'snapshot')).screen.replace(/ +$/gm, '').trimEnd();
  }

  async shows(name, expected) {
    await expect.poll(() => this.text(name)).toMatch(expected);
  }

  async mode(name) {
    return (await this.of(name, 'GET', 'delivery-mode')).mode;
  }

  /** A killed broker leaves its file behind. */
  private async discover() {
    const file = JSON.parse(readFileSync(join(this.state, 'connection.json'), 'utf8'));
    expect(file.pid).toBe(this.process.pid);
    [this.url, this.key] = [file.url, file.api_key];
    return (await this.call('GET', '/api/session')).protocol_version;
  }
}

/** A sandbox and a running Relay broker that it does not know yet. */
export async function startRelay({ hosted = false, prepare = undefined } = {}) {
  const box = await RealSandbox.create();
  prepare?.(box);
  const relay = new Relay(box, hosted ? await HostedService.start() : undefined);
  await relay.start();
  return { box, relay };
}

/** The same with these workers, added as the host `r` by way of a `Front`. */
export async function withRelay(workers = {}, { without = [], ...options } = {}) {
  const { box, relay } = await startRelay(options);
  for (const [name, command] of Object.entries(workers)) await relay.spawn(name, command);
  const front = await Front.before(relay, without);
  const connection = JSON.stringify({ url: front.url, api_key: relay.key });
  writeFileSync(join(box.dir, 'connection.json'), connection);
  await box.ok('host', 'add', 'r', '--relay', box.dir);
  return { box, relay, front };
}

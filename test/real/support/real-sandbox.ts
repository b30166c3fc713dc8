import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as toml from 'smol-toml';
import { expect, onTestFinished } from 'vitest';
import { BrokerClient } from '../../../src/client/broker-client';
import { localTransport } from '../../../src/client/local-broker';
import { Sandbox } from '../../support/sandbox';
import { installed, requireLoopbackOnly } from '../isolation.js';
import { RECIPES, type LaunchOptions, type RealKind } from './launch';
import { MockModel } from './mock-model';
import { NO_SUCH_TOOL } from './model/api';

export { KINDS } from './launch';
export { answerTo } from './mock-model';

export const RELAY_BROKER = installed('@agent-relay/broker-linux-x64/bin/agent-relay-broker');

/** A sandbox with the four real agents on its PATH, a git repository, and a mock model. */
export class RealSandbox extends Sandbox {
  model: MockModel;
  project = join(this.dir, 'project');
  /** A command for each poll would take the CPU from the agent that is being waited for. */
  private broker = new BrokerClient(localTransport(this.home));

  /** Sandboxes that stand for several machines can share a model. */
  static async create({ env = {}, model = undefined } = {}) {
    requireLoopbackOnly();
    const box = new RealSandbox(env);
    box.env.PATH += `:${installed('.bin')}:${installed('opencode-linux-x64/bin')}`;
    box.model = model ?? (await new MockModel().listen());
    if (!model) onTestFinished(() => box.model.close());
    execFileSync('git', ['init', '-q', box.project], { env: box.env });
    return box;
  }

  /**
   * Writes the kind's settings into HOME, and gives the whole of what starts it. Its variables also
   * join the sandbox's own, so that later shells and resumed agents find the model too.
   */
  prepare(kind: RealKind, options: LaunchOptions & { cwd?: string } = {}) {
    requireLoopbackOnly();
    const cwd = options.cwd ?? this.project;
    const { files, env, command } = RECIPES[kind](this.model.url, cwd, options);
    for (const [name, content] of Object.entries(files)) {
      const path = join(this.env.HOME, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, (name.endsWith('.toml') ? toml : JSON).stringify(content));
    }
    Object.assign(this.env, env);
    return {
      command: [...command, ...(options.args ?? [])],
      env: { ...this.env, ...options.env },
      cwd,
    };
  }

  /** Spawns a real agent, and waits for its empty composer unless it is going to ask for trust. */
  async spawnReal(name, kind: RealKind, { flags = [], prompt = undefined, ...options } = {}) {
    const { command, cwd } = this.prepare(kind, options);
    if (prompt) command.push(prompt);
    const env = Object.entries(options.env ?? {}).flatMap((pair) => ['--env', pair.join('=')]);
    const agent = await this.spawn(name, command, ['--cwd', cwd, ...env, ...flags]);
    // With a prompt among its arguments, it may never be seen idle.
    const status = expect.stringMatching(prompt ? /^(idle|done)$/ : /^idle$/);
    if (options.trusted !== false) await this.reaches(name, { status, composer: 'empty' });
    return agent;
  }

  /** Sends a prompt, approves the tools that the agent asks about, and gives its answer. */
  async answerApproving(name, prompt) {
    const end = async (...args) =>
      JSON.parse((await this.run([...args, '--timeout', '120', '--json'])).stdout);
    let last = await end('send', name, prompt, '--wait');
    while (last.outcome === 'blocked') {
      await this.ok('keys', name, 'Enter');
      last = await end('wait', name);
    }
    expect(last, await this.ok('read', name)).toMatchObject({ outcome: 'done' });
    return last.answer;
  }

  /** Gives what `list_agents` tells the agent. It may take prompts before it has that tool. */
  async listThroughMcp(name) {
    const repeat = ({ results }) => ({ text: results.at(-1) });
    this.model.when('who is here', { tool: 'list_agents', input: {} }, repeat);
    let answer;
    let tries = 0;
    const ask = async () => (answer = await this.answerApproving(name, `who is here ${tries++}`));
    await expect.poll(ask, { interval: 1000, timeout: 180_000 }).not.toContain(NO_SUCH_TOOL);
    return answer;
  }

  /** The command is for what the local broker cannot say: it has crashed, or the agent is remote. */
  async agent(name) {
    return this.broker.call('get', { agent: { name } }).catch(() => super.agent(name));
  }

  async shows(name, expected) {
    const read = () =>
      this.broker.call('read', { agent: { name } }).then(
        ({ text }) => `${text}\n`,
        () => this.ok('read', name),
      );
    await expect.poll(read).toMatch(expected);
  }

  /** Waits until the agent's row of `agents ls` has these fields. A failure shows its screen. */
  async reaches(name, fields) {
    try {
      await expect.poll(() => this.agent(name)).toMatchObject(fields);
    } catch (error) {
      error.message += `\n${(await this.run(['read', name])).stdout}`;
      throw error;
    }
  }
}

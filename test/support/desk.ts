import { expect } from 'vitest';
import { sendTo } from '../../src/client/send-message';
import { clientOf } from './clients';

/** One agent, with a person's keyboard and a sender, and without a process for each step. */
export class Desk {
  broker;
  agent;

  constructor(
    readonly box,
    readonly name,
  ) {
    this.broker = clientOf(box);
    this.agent = { name };
  }

  /** Spawns a program, and waits for its empty input line. */
  static async open(box, command = undefined, flags = [], name = 'a') {
    await box.spawn(name, command, flags);
    const desk = new Desk(box, name);
    await desk.reaches({ composer: 'empty' });
    return desk;
  }

  call(route, request = {}) {
    return this.broker.call(route, { agent: this.agent, ...request });
  }

  type(literal) {
    return this.call('keys', { literal });
  }

  paste(text) {
    return this.type(`\x1b[200~${text}\x1b[201~`);
  }

  press(...keys) {
    return this.call('keys', { keys });
  }

  /** Types, and waits until the draft on the screen ends in what was typed. */
  async draft(text) {
    await this.type(text);
    await this.reaches({ composer: 'draft', draft: expect.stringContaining(text.slice(-12)) });
  }

  send(text, options = {}) {
    return sendTo(this, text, options);
  }

  /** Sends a message that must go, however slow the machine is. */
  async deliver(text, options = {}) {
    const sent = await this.send(text, { timeoutMs: 60_000, ...options });
    await this.showing(() =>
      expect(sent, `${text.slice(0, 60)}: ${sent.reason}`).toMatchObject({ state: 'delivered' }),
    );
    return sent;
  }

  /** Sends a message that must be held, and gives its id. */
  async hold(text, reason, options = {}) {
    const sent = await this.send(text, options);
    const held = { state: 'held', reason: expect.stringMatching(reason) };
    await this.showing(() => expect(sent).toMatchObject(held));
    return sent.id;
  }

  async message(id) {
    return (await this.call('inbox')).find((message) => message.id === id);
  }

  /** Waits until the message is in that state. */
  async ends(id, state = 'delivered') {
    const follow = () => this.broker.call('follow', { id, timeoutMs: 5000 });
    await this.showing(() =>
      expect.poll(follow).toMatchObject({ state, ...(state === 'delivered' && { reason: null }) }),
    );
    return follow();
  }

  /** Waits until `agents explain` has these fields. */
  reaches(fields) {
    const explained = () => this.call('explain');
    return this.showing(() => expect.poll(explained, { interval: 100 }).toMatchObject(fields));
  }

  async screen(lines = undefined) {
    return (await this.call('read', { lines })).text;
  }

  shows(expected) {
    return expect.poll(() => this.screen()).toMatch(expected);
  }

  /** A failed check shows the screen. */
  async showing(check) {
    try {
      await check();
    } catch (error) {
      error.message += `\n${JSON.stringify(await this.call('explain'))}\n${await this.screen()}`;
      throw error;
    }
  }
}

// Drives `step` against the model of a program, with a typist and three senders, on a clock of
// its own. A run is a function of its seed, and throws at the first broken promise.
import { holdsKeys } from '../../src/agent/borrowed';
import { initialState, NEVER } from '../../src/agent/state';
import { step } from '../../src/agent/step';
import { waitOutcome, awaitedTurn } from '../../src/agent/wait';
import { KeyDecoder } from '../../src/broker/key-decoder';
import { ProgramModel } from './program-model';

const KEYS = { Escape: '\x1b', 'C-c': '\x03', Left: '\x1b[D' };
const SENDERS = [null, 'a', 'b'];
const START = 1e12;

function frozen(value) {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value;
  Object.values(value).forEach(frozen);
  return Object.freeze(value);
}

export class Simulation {
  now = START;
  /** Every effect, with its time. */
  trace = [];
  counts = { delivered: 0, unconfirmed: 0, answered: 0, paused: 0, setAside: 0, heldKeys: 0 };
  private agenda = [];
  private program = new ProgramModel(this);
  private decoder = new KeyDecoder();
  private state;
  private wakeAt = NEVER;
  private isLooking = false;
  private isReading = false;
  private messages = new Map();
  private queue = [];
  /** The person's keys that have neither been written, nor been said to be lost. */
  private owedKeys = '';
  private isOver = false;
  private isLinkDown = false;
  isHooked;

  /** With `restores`, the state goes through JSON, and is frozen, before each step. */
  constructor(
    private seed,
    private readonly restores = false,
  ) {
    this.isHooked = seed % 4 > 0;
    const start = { address: 'a', instance: 'i', process: 'running', look: this.look() };
    this.state = initialState(start, { answer: null }, this.now);
  }

  /** Mulberry32. */
  random() {
    let t = (this.seed = (this.seed + 0x6d2b79f5) | 0);
    t = Math.imul(t ^ (t >>> 15), t | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  }

  chance = (share) => this.random() < share;
  between = (least, most) => least + this.random() * (most - least);
  pick = (items) => items[Math.floor(this.random() * items.length)];
  after = (ms, work) => this.at(this.now + ms, work);

  at(time, work) {
    const index = this.agenda.findLastIndex((it) => it.time <= time);
    this.agenda.splice(index + 1, 0, { time, work });
  }

  check(isKept, promise) {
    if (!isKept) throw new Error(`${promise}, at ${Math.round(this.now - START)} ms`);
  }

  run(count) {
    if (this.isHooked) this.dispatch({ type: 'hooked', kind: 'model' });
    this.report({ event: 'session' });
    this.dispatch({ type: 'look', look: this.look() });
    this.send(count);
    this.type();
    this.disturb();
    while (!this.isOver || this.queue.length > 0 || this.state.borrowed) {
      const { time, work } = this.agenda.shift();
      this.now = Math.max(time, this.now + 0.001);
      this.check(this.now < START + 600_000 + count * 60_000, 'a message was held for ever');
      work();
    }
    this.checkPrompts();
    return this;
  }

  // What the model calls.

  drawn() {
    if (this.isReading) return;
    this.isReading = true;
    this.after(this.between(5, 40), () => {
      this.isReading = false;
      this.dispatch({ type: 'look', look: this.look() });
    });
  }

  report(report) {
    this.dispatch({ type: 'report', report });
  }

  /** What its sender has queued by now must not follow a turn that has failed. */
  ended(prompt, event) {
    const failed = event === 'failed' && this.messages.get(/m\d+/.exec(prompt)?.[0]);
    if (!failed) return;
    for (const it of this.queue) it.mustPause ||= it.from === failed.from;
  }

  /** Once a person has begun another turn, a failure that is not reported yet is not waited for. */
  began() {
    for (const it of this.queue) it.mustPause &&= it.paused !== undefined;
  }

  // The broker.

  private look() {
    const { shown, drawnAt } = this.program;
    const terminal = { pasteOnAt: 0, bracketedPaste: true, statesActivity: false };
    return { ...shown, ...terminal, drawnAt, size: { cols: 80, rows: 24 } };
  }

  private dispatch(event) {
    const before = this.restores ? frozen(JSON.parse(JSON.stringify(this.state))) : this.state;
    const { state, effects, wakeAt } = step(before, event, this.now);
    this.state = state;
    if (wakeAt !== this.wakeAt && wakeAt < NEVER) {
      this.at(wakeAt, () => this.wakeAt === wakeAt && this.dispatch({ type: 'deadline' }));
    }
    this.wakeAt = wakeAt;
    for (const effect of effects) {
      this.trace.push(JSON.stringify([this.now, effect]));
      this.carryOut(effect);
    }
    if (!state.borrowed && this.owedKeys !== '') {
      this.check(
        state.notices.some(({ isLoss }) => isLoss),
        'keys were lost in silence',
      );
      this.owedKeys = '';
    }
  }

  private carryOut(effect) {
    const message = this.messages.get(effect.id);
    switch (effect.type) {
      case 'write':
        return this.write(effect);
      case 'press':
        return this.program.write(KEYS[effect.key].repeat(effect.times), 'us');
      case 'look':
        if (this.isLooking) return;
        this.isLooking = true;
        return this.after(this.between(0, 5), () => {
          this.isLooking = false;
          this.dispatch({ type: 'look', look: this.look(), isFresh: true });
        });
      case 'reserve':
      case 'save-prompt':
        return this.after(this.between(1, 60), () =>
          this.dispatch({ type: 'stored', text: message.id }),
        );
      case 'begin':
        this.check(!message.begun, `${message.id} was sent twice`);
        // An interrupt waits for no report.
        if (this.queue.some(({ interrupt }) => interrupt))
          this.queue.forEach((it) => (it.mustPause = false));
        this.check(!message.mustPause, `${message.id} followed a turn that had failed`);
        this.check(!this.program.turn, `${message.id} was sent during a turn`);
        this.check(!this.isLinkDown, `${message.id} was sent down a lost link`);
        this.check(
          effect.setAside !== undefined || !this.program.willHoldText,
          `${message.id} went, and the draft on the line was not saved`,
        );
        this.check(message.aroundDraft || !effect.setAside, `${message.id} cleared a draft`);
        this.counts.setAside += Number(effect.setAside !== undefined);
        return void (message.begun = true);
      case 'finish':
        return this.finish(message, effect.outcome);
      case 'pause':
        for (const id of effect.ids) this.pause(this.messages.get(id), effect.reason);
    }
  }

  private write({ what, data }) {
    const { program } = this;
    if (what === 'keys') {
      this.check(this.owedKeys.startsWith(data), 'keys were doubled or reordered');
      this.owedKeys = this.owedKeys.slice(data.length);
      return program.write(data, 'a held key');
    }
    if (what === 'text' && /m\d+/.test(data) && this.state.delivery) {
      this.check(!program.willHoldText, 'a message landed on a draft');
    }
    program.write(data, 'us');
  }

  private queueChanged() {
    const queue = this.queue.map(({ id, from, kind, aroundDraft, interrupt, paused }) => {
      return { id, from, kind, aroundDraft, interrupt, paused };
    });
    this.dispatch({ type: 'queue', queue, escalateAfterMs: 60_000 });
  }

  private pause(message, reason) {
    this.counts.paused++;
    message.paused = reason;
    this.after(this.between(100, 5000), () => {
      Object.assign(message, { paused: undefined, mustPause: false });
      this.queueChanged();
    });
  }

  private finish(message, { state }) {
    this.counts[state]++;
    message.state = state;
    this.queue.splice(this.queue.indexOf(message), 1);
    if (state === 'delivered') this.awaitAnswer(message.id);
  }

  private awaitAnswer(id) {
    const outcome = waitOutcome(this.state, { message: id }, this.now);
    const turn = awaitedTurn(this.state, { message: id });
    if (turn && outcome !== 'done' && outcome !== 'quiet')
      return this.after(500, () => this.awaitAnswer(id));
    const result = turn?.answer ?? turn?.failure;
    if (result === undefined) return;
    this.check(result.endsWith(` ${id} `), `${id} got "${result}"`);
    this.counts.answered++;
  }

  // The senders, the typist and bad luck.

  private send(left) {
    if (left === 0) return void (this.isOver = true);
    if (this.queue.length < 6) {
      const manner = { aroundDraft: this.chance(0.2), interrupt: this.chance(0.03) };
      const message = { id: `m${left--}`, from: this.pick(SENDERS), kind: 'model', ...manner };
      this.messages.set(message.id, message);
      this.queue.push(message);
      this.queueChanged();
    }
    this.after(this.between(0, 5000), () => this.send(left));
  }

  private press(keys) {
    const isWritten = !holdsKeys(this.state, this.now);
    if (isWritten) this.program.write(keys, 'person');
    else this.owedKeys += keys;
    this.counts.heldKeys += Number(!isWritten);
    const strokes = this.decoder.push(Buffer.from(keys), this.now, !isWritten);
    this.dispatch({
      type: 'keys',
      strokes,
      unfinishedUntil: this.decoder.unfinishedUntil,
      isWritten,
    });
  }

  /** Goes by the screen, as a person does: answers a dialog, writes, and sends or gives up a draft. */
  private type() {
    const { shown, away, drawnAt } = this.program;
    const { composer, activity, draft } = shown.reading;
    const isQuick = composer === 'draft' && this.chance(0.7);
    this.after(isQuick ? this.between(20, 300) : this.between(300, 4000), () => this.type());
    if (away) return;
    if (composer === 'dialog') return void (this.now > drawnAt + 400 && this.press('y'));
    if (activity !== 'idle' || this.program.turn) return;
    // A key that may draw nothing counts for only half a second, so a longer stall would hide it.
    const recall = this.now > this.program.stalledUntil ? ['\x1b[A'] : [];
    if (composer === 'empty')
      return this.press(this.pick(['x', 'xz', ' \x1b[D', ...recall, '\x03', '\x03', '\x03']));
    this.press(
      /m\d/.test(draft) ? '\x03' : this.pick(['x', 'z', '\x7f', '\x1b[D', '\r', '\r', '\x03']),
    );
  }

  private disturb() {
    const { program } = this;
    this.after(this.between(2000, 30_000), () => this.disturb());
    const isAtRest = program.isAtRest && !this.state.borrowed && this.now > program.stalledUntil;
    if (this.chance(0.4)) return program.stall(this.pick([300, 3000, 9000]));
    if (!isAtRest) return;
    const mishap = this.pick(['shell', 'transcript', 'picker', 'link']);
    if (mishap === 'picker') this.press('/pick\r');
    else if (mishap === 'link') this.setLink(true);
    else program.goAway(mishap);
  }

  private setLink(isDown) {
    this.isLinkDown = isDown;
    this.dispatch({ type: 'link', link: isDown ? { obstacle: 'the link is down' } : {} });
    if (isDown) this.after(1900, () => this.setLink(false));
  }

  private checkPrompts() {
    const sent = this.program.prompts.filter((prompt) => /m\d/.test(prompt));
    for (const { id, from, state } of this.messages.values()) {
      const own = sent.filter((prompt) => prompt.includes(`${id} `));
      const expected = `${from ? `[from ${from}] ` : ''}${id} `;
      this.check(own.length <= 1, `${id} arrived twice`);
      if (state === 'delivered') this.check(own[0] === expected, `${id} arrived as "${own[0]}"`);
    }
  }
}

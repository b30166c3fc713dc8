// A coding agent as its terminal sees it: it reads late, draws late, stalls, opens dialogs, and
// sends its reports late, twice or never. It keeps what it was really given, as the truth.
import { AGENT } from '../../src/kinds/submit/style';

export const KIND = { name: 'model', isAgent: true, submit: AGENT };
const TOKEN = /\x1b\[200~.*?\x1b\[201~|\x1b\[[AD]|./gsu;

export class ProgramModel {
  line = '';
  caret = 0;
  /** `due`: it has taken a prompt, and still looks idle. */
  turn;
  dialog;
  askedAt = 0;
  /** What has the terminal in place of its input line. */
  away?: 'shell' | 'starting' | 'transcript';
  stalledUntil = 0;
  /** The prompts that it was given, in order. */
  prompts = [];
  /** What was drawn last, and when. */
  shown;
  drawnAt = 0;
  private unread = [];
  private turns = 0;
  private clearedAt = 0;

  constructor(private readonly world) {
    this.shown = this.picture();
  }

  /** What is on the line once all that was written has been read. */
  get willHoldText() {
    let line = this.line;
    for (const { token } of this.unread) {
      if (token === '\r' || token === '\x03') line = '';
      else if (token === '\x7f') line = line.slice(0, -1);
      else if (token !== '\x1b' && token !== '\x1b[D') line += token;
    }
    return line !== '';
  }

  write(data, by) {
    for (const token of data.match(TOKEN)) this.unread.push({ token, by });
    this.world.after(this.world.between(1, 30), () => this.read());
  }

  /** Only while it is at rest, as when it is stopped or swapped out between two keys. */
  stall(ms) {
    if (!this.turn && !this.unread.some(({ token }) => token === '\x1b[A'))
      this.stalledUntil = this.world.now + ms;
  }

  goAway(away) {
    this.away = away;
    this.draw();
    if (away)
      this.world.after(this.world.between(500, 5000), () =>
        this.goAway(away === 'shell' ? 'starting' : undefined),
      );
  }

  get isAtRest() {
    return !this.turn && !this.dialog && !this.away && this.line === '' && this.unread.length === 0;
  }

  private read() {
    const { world } = this;
    if (world.now < this.stalledUntil) return world.at(this.stalledUntil, () => this.read());
    const tokens = this.unread.splice(0);
    for (const { token, by } of tokens) this.take(token, by);
    if (tokens.length > 0) this.draw();
  }

  private take(token, by) {
    if (this.away) return this.world.check(by !== 'us', `we typed at the ${this.away}`);
    if (this.dialog) {
      // What is on its way as an approval opens is beyond any gate. So no message goes during a turn.
      const isUnderWay = this.dialog === 'approval' && this.world.now < this.askedAt + 80;
      const isMessage = by === 'us' && /\r|m\d/.test(token);
      this.world.check(
        by === 'person' || (isUnderWay && !isMessage),
        `a dialog got ${JSON.stringify(token)} from ${by}`,
      );
      return void (/^[y\r\x1b]$/.test(token) && this.closeDialog());
    }
    const { line, caret } = this;
    const edit = (before, after) =>
      Object.assign(this, { line: before + after, caret: before.length });
    if (token === '\r') this.submit(by);
    else if (token === '\x03') this.clear(by);
    else if (token === '\x1b[A') edit('recalled', '');
    else if (token === '\x7f') edit(line.slice(0, caret).slice(0, -1), line.slice(caret));
    else if (token === '\x1b[D') this.caret = Math.max(caret - 1, 0);
    else if (token === '\x1b') this.interrupt();
    else edit(line.slice(0, caret) + token.replace(/\x1b\[20[01]~/g, ''), line.slice(caret));
  }

  private clear(by) {
    const { world } = this;
    Object.assign(this, { line: '', caret: 0 });
    if (by !== 'us') return;
    world.check(world.now > this.clearedAt + 800, 'a second Ctrl+C has ended the agent');
    this.clearedAt = world.now;
  }

  private submit(by) {
    const { world, line } = this;
    if (this.turn || line.trim() === '')
      return void (by === 'us' && world.check(false, 'an Enter of ours came during a turn'));
    Object.assign(this, { line: '', caret: 0 });
    if (line === '/pick') return void (this.dialog = 'picker');
    const turn = (this.turn = { id: `t${++this.turns}`, prompt: line, phase: 'due' });
    this.prompts.push(line);
    world.began();
    const then = (ms, work) => world.after(ms, () => this.turn === turn && (work(), this.draw()));
    // Without our hooks, only its own start says that a stop is to come.
    world.after(world.isHooked ? world.between(0, 400) : 0, () =>
      this.report(turn, 'start', !world.isHooked),
    );
    then(world.between(0, 60), () => {
      turn.phase = 'working';
      if (world.chance(0.8)) return this.workOn(turn);
      then(world.between(200, 900), () => {
        turn.phase = 'blocked';
        then(world.between(0, 300), () =>
          Object.assign(this, { dialog: 'approval', askedAt: world.now }),
        );
      });
    });
  }

  private workOn(turn) {
    const { world } = this;
    const end = () => this.turn === turn && this.end(world.chance(0.05) ? 'failed' : 'stop');
    world.after(world.between(100, world.pick([300, 3000])), end);
  }

  private closeDialog() {
    if (this.dialog === 'approval') this.workOn(Object.assign(this.turn, { phase: 'working' }));
    this.dialog = undefined;
  }

  private interrupt() {
    if (this.turn?.phase === 'working') this.turn = undefined;
  }

  private end(event) {
    const { world, turn } = this;
    this.turn = undefined;
    this.draw();
    world.ended(turn.prompt, event);
    // A failure is never lost here: nothing could then know of it.
    world.after(world.between(0, world.pick([50, 1500])), () =>
      this.report(turn, event, event === 'failed'),
    );
  }

  private report({ id, prompt }, event, isSure = false) {
    const { world } = this;
    const result = {
      stop: { answer: `answer to ${prompt}` },
      failed: { reason: `error in ${prompt}` },
    }[event];
    const report = { event, turn: id, prompt, ...result };
    if (isSure || world.chance(0.9)) world.report(report);
    if (world.chance(0.1)) world.after(world.between(0, 4000), () => world.report(report));
  }

  private picture() {
    const { line, caret, dialog, turn, away } = this;
    const activity =
      away === 'starting' ? away : !turn || turn.phase === 'due' ? 'idle' : turn.phase;
    // Spaces behind the caret look like nothing.
    const text = line.slice(0, caret) + line.slice(caret).trimEnd();
    const ofLine = text === '' ? 'empty' : 'draft';
    const composer = dialog ? 'dialog' : away === 'transcript' ? 'none' : ofLine;
    const reading = {
      composer,
      activity,
      draft: composer === 'draft' ? text : null,
      // What Up recalls is taken to be too long for the screen.
      draftComplete: !text.includes('recalled'),
    };
    return {
      pid: away === 'shell' ? 1 : 2,
      kind: away === 'shell' ? { ...KIND, name: 'shell', isAgent: false } : KIND,
      reading: { ...reading, background: false, reason: 'as drawn', rows: null },
      cursorRow: { text: `> ${text}`, lead: `> ${line.slice(0, caret)}` },
    };
  }

  private draw() {
    this.shown = this.picture();
    this.drawnAt = this.world.now;
    this.world.drawn();
  }
}

// A program that looks like a coding agent from outside: an input line, turns, and approvals.
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { BrokerClient } from '../../client/broker-client';
import { localTransport } from '../../client/local-broker';
import { findHome } from '../../config/home';
import { printableLine } from '../../protocol/text';
import { InputDecoder } from '../../terminal/input/decoder';
import { CTRL, textOf, type InputEvent } from '../../terminal/input/events';
import { paint } from '../colour';
import type { Role, Step } from './cast';
import { BLANK, drawPage, type Entry } from './page';

/** Slow enough to read along. */
const STEP_MS = 900;
const MAX_ENTRIES = 200;
const BRACKETED_PASTE_ON = '\x1b[?2004h';

type Turn = { id: string; steps: Step[] };
type State =
  | { phase: 'idle' }
  | { phase: 'working'; turn: Turn; timer: NodeJS.Timeout }
  | { phase: 'blocked'; turn: Turn };

export class PretendAgent {
  readonly broker = new BrokerClient(localTransport(findHome()));
  private state: State = { phase: 'idle' };
  private entries: Entry[] = [];
  private draft = '';

  constructor(private readonly role: Role) {
    const decoder = new InputDecoder();
    let patience: NodeJS.Timeout | undefined;
    const take = (events: InputEvent[]) => {
      for (const event of events) this.handle(event);
      this.draw();
      clearTimeout(patience);
      if (decoder.patienceMs)
        patience = setTimeout(() => take(decoder.expire()), decoder.patienceMs);
    };
    process.stdin.setRawMode(true).on('data', (bytes: Buffer) => take(decoder.push(bytes)));
    process.stdout.on('resize', () => this.draw()).write(BRACKETED_PASTE_ON);
    this.show(role.greeting ? [BLANK, { text: role.greeting }] : []);
    if (role.opening) this.submit(role.opening);
  }

  /** Replaces all that it has said. */
  show(entries: Entry[]): void {
    this.entries = entries.slice(-MAX_ENTRIES);
    this.draw();
  }

  private say(...entries: Entry[]): void {
    this.show([...this.entries, ...entries]);
  }

  private handle(event: InputEvent): void {
    const { state } = this;
    if (event.type === 'paste' && state.phase !== 'blocked')
      this.draft += printableLine(Buffer.from(event.bytes).toString().replaceAll('\r', '\n'));
    if (event.type !== 'key') return;
    const name = event.mods & CTRL ? `C-${event.name}` : event.name;
    if (state.phase !== 'idle' && ['Escape', 'C-c'].includes(name)) return this.end('Stopped.');
    if (state.phase === 'blocked') {
      if (/^(y|Enter)$/i.test(name)) this.work(state.turn, 'tool');
      else if (/^n$/i.test(name)) this.end('Very well, I will leave it.');
    } else if (['C-c', 'C-d'].includes(name) && !this.draft) {
      this.say(BLANK, { text: 'To leave the demo, press Ctrl+] and then d.', style: 'yellow' });
    } else if (name === 'Enter') {
      if (state.phase === 'idle' && this.draft.trim()) this.submit(this.draft);
    } else if (name === 'BSpace') this.draft = this.draft.replace(/.$/u, '');
    else if (name === 'C-w') this.draft = this.draft.replace(/\S*\s*$/, '');
    else if (['C-u', 'C-c', 'Escape'].includes(name)) this.draft = '';
    else this.draft += textOf(event) ?? '';
  }

  private submit(prompt: string): void {
    this.draft = '';
    const steps = this.role.turns.find(([pattern]) => pattern.test(prompt))?.[1];
    this.work({ id: randomUUID(), steps: [...(steps ?? [])] }, 'start');
    if (steps) this.say(BLANK, { mark: '| ', text: prompt, style: 'bold' });
  }

  private work(turn: Turn, event?: 'start' | 'tool'): void {
    this.state = { phase: 'working', turn, timer: setTimeout(() => this.step(turn), STEP_MS) };
    if (event) this.report(event, turn);
  }

  private step(turn: Turn): void {
    const step = turn.steps.shift();
    if (!step || 'answer' in step) return this.end(step?.answer);
    if ('ask' in step) {
      this.state = { phase: 'blocked', turn };
      this.report('blocked', turn);
      return this.say(
        { text: step.ask, style: 'yellow' },
        { text: `  ${step.command}`, style: 'bold' },
      );
    }
    this.work(turn);
    if ('tool' in step) {
      const text = `${step.tool} ${step.on}${step.result ? `: ${step.result}` : ''}`;
      return this.say({ mark: '* ', text, style: 'dim' });
    }
    appendFileSync(step.edit, `${step.add}\n`);
    this.say(
      { mark: '* ', text: `Edit ${step.edit}`, style: 'dim' },
      { mark: '  ', text: `+ ${step.add}`, style: 'green' },
    );
  }

  private end(answer?: string): void {
    const { state } = this;
    if (state.phase === 'idle') return;
    if (state.phase === 'working') clearTimeout(state.timer);
    this.state = { phase: 'idle' };
    this.report('stop', state.turn, answer);
    this.say(...(answer ? [{ text: answer }] : []));
  }

  private report(event: 'start' | 'tool' | 'blocked' | 'stop', turn: Turn, answer?: string): void {
    const agent = { instance: process.env.AGENTS_INSTANCE ?? '' };
    // Without a report the screen still says how the turn goes.
    this.broker.call('report', { agent, event, turn: turn.id, answer }).catch(() => {});
  }

  private draw(): void {
    const { phase } = this.state;
    process.stdout.write(`\x1b]7501;state=${phase}\x1b\\`);
    const heading = `${paint('magenta', 'PRETEND AGENT')} ${paint('dim', 'no model, no network')}`;
    const input =
      phase === 'blocked'
        ? paint('yellow', 'Allow it? [y/n] ')
        : `${paint('cyan', '>')} ${this.draft}`;
    drawPage(heading, this.entries, input);
  }
}

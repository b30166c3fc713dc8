// A program that looks like a coding agent from outside: an input line, turns, and approvals.
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { BrokerClient } from '../../client/broker-client';
import { localTransport } from '../../client/local-broker';
import { findHome } from '../../config/home';
import { printableLine } from '../../protocol/text';
import { InputDecoder } from '../../terminal/input/decoder';
import { CTRL, type InputEvent, textOf } from '../../terminal/input/events';
import { paint } from '../colour';
import type { Role, Step } from './cast';
import { BLANK, type Entry, drawPage } from './page';

/** Slow enough to read along. */
const STEP_MS = 900;
const MAX_ENTRIES = 200;
const BRACKETED_PASTE_ON = '\x1b[?2004h';

type Turn = { id: string; prompt: string; steps: Step[] };
type State =
  | { phase: 'idle' }
  | { phase: 'working'; turn: Turn; timer: NodeJS.Timeout }
  | { phase: 'blocked'; turn: Turn; question: string };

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
      if (/^(1|y|Enter)$/i.test(name)) this.work(state.turn, 'tool');
      else if (/^[2n]$/i.test(name)) this.end('Very well, I will leave it.');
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
    this.work({ id: randomUUID(), prompt, steps: [...(steps ?? [])] }, 'start');
    if (steps) this.say(BLANK, { mark: '| ', text: prompt, style: 'bold' });
  }

  private work(turn: Turn, event?: 'start' | 'tool'): void {
    this.state = { phase: 'working', turn, timer: setTimeout(() => this.step(turn), STEP_MS) };
    if (event) this.report(event, turn);
  }

  private step(turn: Turn): void {
    const step = turn.steps.shift();
    if (!step || 'answer' in step) return this.end(step?.answer);
    if ('failure' in step) {
      this.state = { phase: 'idle' };
      this.report('failed', turn, { reason: step.failure });
      return this.say({ text: step.failure, style: 'red' });
    }
    if ('ask' in step) {
      this.state = { phase: 'blocked', turn, question: step.ask };
      this.draw();
      return this.report('blocked', turn);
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
    this.report('stop', state.turn, { answer });
    this.say(...(answer ? [{ text: answer }] : []));
  }

  private report(
    event: 'start' | 'tool' | 'blocked' | 'stop' | 'failed',
    turn: Turn,
    more?: { answer?: string; reason?: string },
  ): void {
    const agent = { instance: process.env.AGENTS_INSTANCE ?? '' };
    // Without a report the screen still says how the turn goes.
    this.broker
      .call('report', { agent, event, turn: turn.id, prompt: turn.prompt, ...more })
      .catch(() => {});
  }

  private draw(): void {
    const { state } = this;
    const heading = `${paint('magenta', 'PRETEND AGENT')} ${paint('dim', 'no model, no network')}`;
    const dialog = state.phase === 'blocked' ? dialogOf(state.question) : [];
    const input = dialog.length ? undefined : `${paint('cyan', '>')} ${this.draft}`;
    drawPage(`\x1b]7501;state=${state.phase}\x1b\\${heading}`, [...this.entries, ...dialog], input);
  }
}

function dialogOf(question: string): Entry[] {
  return [
    { text: '─'.repeat(process.stdout.columns), style: 'dim' },
    { text: question, style: 'yellow' },
    { text: '❯ 1. Yes', style: 'cyan' },
    { text: '  2. No' },
  ];
}

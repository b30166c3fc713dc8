import type { Reading } from '../../kinds/read/reading';
import { InputDecoder } from '../../terminal/input/decoder';
import { CTRL, textOf, type InputEvent } from '../../terminal/input/events';
import { MAX_FOLLOWED_KEYS } from '../keystrokes';

/** Finds, among a person's keys, the Enter that submits a prompt. */
export class EnterWatch {
  private readonly decoder = new InputDecoder(MAX_FOLLOWED_KEYS);
  /** Something was typed that the screen has yet to show as a draft. */
  private ahead = false;

  submits(bytes: Buffer, { composer }: Reading, isAgent: boolean): boolean {
    const events = this.decoder.push(bytes);
    // Left pending, Esc would turn the next Enter into Alt+Enter.
    if (bytes.length === 1 && bytes[0] === 0x1b) events.push(...this.decoder.expire());
    if (composer === 'dialog') return false;
    let submits = false;
    for (const event of events) {
      if (!isEnter(event, isAgent)) {
        this.ahead ||= composer === 'empty' && makesDraft(event);
        continue;
      }
      // Where no input line is known, any Enter may be a submit.
      submits ||= composer === 'none' ? !isAgent : composer === 'draft' || this.ahead;
      this.ahead = false;
    }
    return submits;
  }

  onReading({ composer }: Reading): void {
    if (composer !== 'empty') this.ahead = false;
  }
}

function isEnter(event: InputEvent, isAgent: boolean): boolean {
  if (event.type !== 'key' || event.action === 'release') return false;
  // A line feed adds a line to an agent's draft, and ends the line anywhere else.
  if (event.name === 'j' && event.mods === CTRL) return !isAgent;
  return event.name === 'Enter' && event.mods === 0;
}

function makesDraft(event: InputEvent): boolean {
  if (event.type !== 'key') return event.type === 'paste';
  return event.name === 'Up' || textOf(event) !== undefined;
}

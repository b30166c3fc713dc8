// What the keys that reached a program have done to its input line. The screen is evidence of
// that, and so is what was written: text is still there until it is seen to be submitted or erased.
import type { Reading } from '../kinds/read/reading';
import { knownDraft, NO_DRAFT, textOfDraft, withKey, withText, type TypedDraft } from './draft';
import type { Step } from './events';
import { NEVER, type AgentState, type Input, type Look, type Stroke } from './state';

/** A character is nearly always drawn, so a program that has not done it yet is only slow. */
const TEXT_MS = 2000;
/** Esc, Tab and the arrows often draw nothing. */
const KEY_MS = 500;
/** For a program to take the next key, when it has just dealt with one. */
const NEXT_KEY_MS = 80;
/** The end of the typed text is enough to know it by. */
const TAIL_LENGTH = 64;

/** These add a line to an agent's draft. */
const NEWLINE_KEYS = new Set(['C-j', 'M-Enter', 'S-Enter']);
/** These leave nothing on the line, whatever was on its way there. */
const ENDS_LINE = new Set(['Enter', 'C-u', 'C-c']);
/** These cannot add to the line, so an empty one that is drawn after them stays empty. */
const ERASES = new Set([...ENDS_LINE, 'BSpace', 'M-BSpace', 'Delete', 'C-h', 'C-w', 'C-k', 'C-d']);
const MOVES_CARET = /^((C-|M-)?(Left|Right)|Home|End|C-[abef]|M-[bf]|Wheel)$/;
/** What vi keys take as commands after Esc: anything, up to the letter that starts to insert. */
const VI_COMMANDS = /^([dcy][ia]|[^\saAiIoOsSCR])*[aAiIoOsSCR]?$/;
/** An agent may take a short text for a command, such as `?` for its help. */
const SHORT_COMMAND = /^\S{1,3}$/;
/** The screen cannot show this behind the caret. */
const BLANK = /^\s+$/;

type Active = Exclude<Stroke, { type: 'passive' }>;

/** A stroke as this sort of program takes it. A line feed ends the line of all but an agent. */
export function meaningOf(stroke: Active, isAgent: boolean): Active {
  if (stroke.type !== 'key' || !NEWLINE_KEYS.has(stroke.name)) return stroke;
  if (isAgent) return { type: 'text', text: '\n', pasted: false, bytes: stroke.bytes };
  return stroke.name === 'C-j' ? { ...stroke, name: 'Enter' } : stroke;
}

/** Whether some program submits its line on this key. Ctrl+O is readline's "run and get the next". */
export function maySubmit(stroke: Stroke): boolean {
  return stroke.type === 'key' && /Enter$|^C-[jo]$/.test(stroke.name);
}

/** Whether a key would answer a question. */
export function isAsking({ composer, activity }: Reading): boolean {
  return composer === 'dialog' || activity === 'blocked';
}

/** Whether keys that were typed for the input line would reach it. */
export function isLine({ composer, activity }: Reading): boolean {
  return (composer === 'empty' || composer === 'draft') && activity !== 'blocked';
}

/** What the keys that are not drawn yet could do to the line. */
export function pendingKeys({ input }: AgentState, now: number): 'none' | 'adding' | 'erasing' {
  if (now >= Math.max(input.echoUntil, input.unfinishedUntil)) return 'none';
  return input.owed === 'erasure' || input.owed === 'answer' ? 'erasing' : 'adding';
}

/** Whether the line may hold other text than the screen shows. */
export function hidesText({ input, look }: AgentState): boolean {
  const { written } = input;
  if (written === 'nothing') return false;
  return look.reading.composer === 'empty' || (written !== 'shown' && input.steadySince === 0);
}

/** The draft on the line, if it could be put back exactly. */
export function restorableDraft({ input, look }: AgentState): TypedDraft | undefined {
  return knownDraft(look, input.isPartial ? undefined : input.draft);
}

/** Notes what has just been written, by a person or by us. */
export function noteWritten({ state: { input }, now }: Step, written: Input['written']): void {
  Object.assign(input, { written, writtenAt: now, steadySince: 0 });
  input.isBlank &&= written === 'unseen' || written === 'shown';
}

/** Follows one stroke that has been written. Says whether it is an Enter that submits a prompt. */
export function followStroke(step: Step, stroke: Active): boolean {
  const { state, now } = step;
  const { input } = state;
  const { kind, reading } = state.look;
  const { composer } = reading;
  const name = stroke.type === 'key' ? stroke.name : '';
  const isSettled = input.written === 'nothing' && pendingKeys(state, now) === 'none';
  if (composer === 'empty' && isSettled)
    Object.assign(input, { draft: NO_DRAFT, isPartial: false });
  const written = stroke.type === 'text' ? afterText(state, stroke) : afterKey(state, name, now);
  noteWritten(step, written);
  followEcho(input, stroke, reading, now);
  input.isPrefixed = name === 'Escape' || name === 'C-x';
  if (input.isPrefixed) input.commands = '';
  if (name === 'C-c') input.interruptedAt = now;

  if (composer === 'dialog') return false;
  if (name !== 'Enter') {
    input.isAhead ||= composer === 'empty' && (stroke.type === 'text' || name === 'Up');
    return false;
  }
  // Where no input line is known, any Enter may be a submit.
  const submits = composer === 'none' ? !kind.isAgent : composer === 'draft' || input.isAhead;
  input.isAhead = false;
  return submits;
}

function afterText(
  { input, look }: AgentState,
  stroke: Stroke & { type: 'text' },
): Input['written'] {
  const { written } = input;
  const isNew = written === 'nothing' || written === 'entered';
  const mayBeErased = isNew ? written : 'erased';
  // A dialog takes the keys, and leaves the draft that it hides alone. But a menu may be part of one.
  if (look.reading.composer === 'dialog') return input.isBlank ? written : mayBeErased;
  const commands = input.commands?.concat(stroke.text);
  const isCommand =
    !stroke.pasted && !!commands && commands.length < TAIL_LENGTH && VI_COMMANDS.test(commands);
  input.commands = isCommand ? commands : undefined;
  input.draft &&= withText(input.draft, stroke.text, stroke.pasted);
  if (isCommand) return mayBeErased;
  input.isBlank = (isNew || input.isBlank) && BLANK.test(stroke.text);
  // In a shell, what follows an Enter that is not drawn yet may be for the command that it starts.
  const isAhead = written === 'entered' && !look.kind.isAgent && !input.isBlank;
  return look.reading.composer === 'none' || isAhead ? written : 'unseen';
}

function afterKey(state: AgentState, name: string, now: number): Input['written'] {
  const { input, look } = state;
  const { isAgent } = look.kind;
  const { composer } = look.reading;
  if (composer === 'dialog' && input.isBlank) return input.written;
  if (composer !== 'dialog') input.draft &&= withKey(input.draft, name, isAgent);
  const { written, draft } = input;
  if (name === 'Enter' || name === 'C-c') {
    input.commands = undefined;
    if (!draft) Object.assign(input, { draft: NO_DRAFT, isPartial: true });
    // An agent draws nothing for an Enter on an empty line, and the person must have a way out.
    const isLate = isAgent && composer === 'empty' && pendingKeys(state, now) === 'none';
    return isLate || (written === 'nothing' && composer !== 'draft') ? 'nothing' : 'entered';
  }
  const isHarmless = MOVES_CARET.test(name) || (name === 'Escape' && !isAgent);
  if (written === 'nothing' || written === 'entered' || isHarmless) return written;
  const left = draft && composer !== 'dialog' ? textOfDraft(draft) : undefined;
  input.isBlank = left !== undefined && BLANK.test(left);
  if (left === '') return 'nothing';
  // One key can take a whole attachment out of an agent's line, but it shows what is left of words.
  if (left === undefined || (isAgent && !input.isBlank)) return 'erased';
  return written === 'erased' ? 'shown' : written;
}

function followEcho(input: Input, stroke: Active, reading: Reading, now: number): void {
  const { composer, activity } = reading;
  const owe = (owed: Input['owed'], ms?: number) =>
    void Object.assign(input, { owed, echoUntil: ms ? now + ms : NEVER });
  const isOwed = input.owed === 'text' && now < input.echoUntil;
  if (stroke.type === 'text') {
    const isKept = isOwed || input.owed === 'type-ahead';
    input.tail = ((isKept ? input.tail : '') + stroke.text.slice(-TAIL_LENGTH)).slice(-TAIL_LENGTH);
    if (composer === 'empty' || composer === 'draft' || isOwed) return owe('text', TEXT_MS);
    // While a command runs, text becomes the draft of the next prompt, unless the command reads it.
    return composer === 'dialog' || activity === 'idle' ? owe('answer', KEY_MS) : owe('type-ahead');
  }
  const { name } = stroke;
  if (ENDS_LINE.has(name)) input.tail = '';
  else if (name === 'BSpace') input.tail = input.tail.slice(0, -1);
  if (isOwed && input.tail) return owe('text', TEXT_MS);
  if (input.owed === 'type-ahead' && !ENDS_LINE.has(name)) return;
  // Whatever key empties a line or closes a dialog has had its effect, but Up could refill it.
  const erases = ERASES.has(name) || (composer !== 'empty' && /^(Escape|Down|C-g)$/.test(name));
  owe(erases ? 'erasure' : 'anything', name === 'Enter' && isOwed ? TEXT_MS : KEY_MS);
}

/** Call it with the look that came before, once the new one is in the state. */
export function followLook({ state, now }: Step, before: Look): void {
  const { input, look } = state;
  const { reading } = look;
  if (reading.composer !== 'empty') input.isAhead = false;
  // Another program has a line of its own.
  if (look.pid !== before.pid && before.pid !== 0 && look.pid !== 0) input.written = 'nothing';
  // A stalled program gets a Ctrl+C of ours only when it draws again.
  if (before.drawnAt < state.clearedAt) state.clearedAt = Math.max(state.clearedAt, look.drawnAt);
  if (look.drawnAt <= input.writtenAt) return;
  const isSame =
    reading.composer === before.reading.composer && reading.draft === before.reading.draft;
  if (!isSame || input.steadySince === 0) input.steadySince = now;
  input.written = writtenAfter(state);
  shortenEcho(input, reading, now);
}

/** For a look at what was drawn after the latest write. */
function writtenAfter({ input, look, link }: AgentState): Input['written'] {
  const { written, tail } = input;
  const { composer, activity, draft } = look.reading;
  const { isAgent } = look.kind;
  if (composer === 'draft') {
    const isTypedAhead = written === 'nothing' && tail !== '' && draft === tail;
    return written === 'unseen' || isTypedAhead ? 'shown' : written;
  }
  if (written === 'entered' || (written === 'erased' && composer === 'empty')) return 'nothing';
  if (input.isBlank && !link.otherTypists) return written;
  // The keys came just after a dialog, which may have taken them.
  const isTaken = composer === 'dialog' || (isAgent && composer === 'none');
  if (written === 'unseen' && isTaken) return 'erased';
  const isSubmitted = link.otherTypists || (isAgent && activity === 'working');
  return written === 'shown' && composer === 'empty' && isSubmitted ? 'nothing' : written;
}

function shortenEcho(input: Input, { composer, draft, draftComplete }: Reading, now: number): void {
  const soon = (ms: number, owed: Input['owed'] = 'anything') =>
    void Object.assign(input, { owed, echoUntil: Math.min(input.echoUntil, now + ms) });
  const bare = (text: string) => text.replace(/\s+/g, '');
  switch (input.owed) {
    case 'text': {
      const isShown = draft !== null && (!draftComplete || bare(draft).includes(bare(input.tail)));
      return isShown || composer === 'dialog' ? soon(NEXT_KEY_MS) : undefined;
    }
    case 'type-ahead':
      return composer === 'none' ? undefined : soon(KEY_MS);
    case 'answer':
      return composer === 'empty' ? soon(NEXT_KEY_MS) : undefined;
    case 'erasure':
      return composer === 'empty' ? soon(0) : soon(KEY_MS, 'erasure');
    case 'anything':
  }
}

/** When a line that stays as it is shows what the latest key has done. */
export function steadyAt({ input }: AgentState): number {
  return input.steadySince === 0 || input.written === 'nothing'
    ? NEVER
    : input.steadySince + TEXT_MS;
}

export function followTime({ state, now }: Step): void {
  if (now < steadyAt(state)) return;
  const { input, look } = state;
  const { composer, draft } = look.reading;
  if (look.kind.isAgent) {
    const isCommand = !input.isBlank && SHORT_COMMAND.test(input.tail);
    if (composer === 'empty' && isCommand) input.written = 'nothing';
  } else if (draft !== null && (input.written === 'erased' || draft.endsWith('\n'))) {
    // The key has left some of the text, or the shell asks for more of the command.
    input.written = 'shown';
  }
}

// Whether the screen has caught up with a person's keys. Pure.
import type { Reading } from '../../kinds/read/reading';
import type { Stroke } from './strokes';

/** A character is nearly always drawn, so a program that has not done it yet is only slow. */
const TEXT_MS = 2000;
/** Esc, Tab and the arrows often draw nothing. */
const KEY_MS = 500;
/** For a program to take the next key, when it has just dealt with one. */
const NEXT_KEY_MS = 80;
/** The end of the typed text is enough to know it by. */
const TAIL_LENGTH = 64;

/** These leave nothing on the line, whatever was on its way there. */
const ENDS_LINE = new Set(['Enter', 'C-u', 'C-c']);
/** These cannot add to the line, so an empty one that is drawn after them stays empty. */
const ERASES = new Set([...ENDS_LINE, 'BSpace', 'M-BSpace', 'Delete', 'C-h', 'C-w', 'C-k', 'C-d']);

/** What the screen still owes for the latest key. It counts until `until`. */
export type Echo = { until: number } & (
  | { owes: 'text'; tail: string }
  /** Typed while a command ran: it will be the draft of the next prompt, unless the command reads it. */
  | { owes: 'type-ahead' }
  /** Typed at a dialog or a pager, which takes it. */
  | { owes: 'answer' }
  | { owes: 'erasure' }
  | { owes: 'anything' }
);

export const CAUGHT_UP: Echo = { owes: 'anything', until: -Infinity };

export function afterStroke(echo: Echo, stroke: Stroke, reading: Reading, now: number): Echo {
  const { composer, activity } = reading;
  const tail = echo.owes === 'text' && now < echo.until ? echo.tail : '';
  if (stroke.type === 'text') {
    if (composer === 'empty' || composer === 'draft' || tail) {
      return { owes: 'text', tail: (tail + stroke.text).slice(-TAIL_LENGTH), until: now + TEXT_MS };
    }
    const isTaken = composer === 'dialog' || activity === 'idle';
    return isTaken
      ? { owes: 'answer', until: now + KEY_MS }
      : { owes: 'type-ahead', until: Infinity };
  }
  const { name } = stroke;
  const left = ENDS_LINE.has(name) ? '' : name === 'BSpace' ? tail.slice(0, -1) : tail;
  if (left) return { owes: 'text', tail: left, until: now + TEXT_MS };
  if (echo.owes === 'type-ahead' && !ENDS_LINE.has(name)) return echo;
  // Whatever key empties a line or closes a dialog has had its effect, but Up could refill it.
  const erases = ERASES.has(name) || (composer !== 'empty' && /^(Escape|Down|C-g)$/.test(name));
  const submits = name === 'Enter' && tail !== '';
  return { owes: erases ? 'erasure' : 'anything', until: now + (submits ? TEXT_MS : KEY_MS) };
}

/** For a reading of output that came after the latest key. */
export function afterReading(echo: Echo, reading: Reading, now: number): Echo {
  const { composer, draft, draftComplete } = reading;
  const soon = (ms: number): Echo => ({ owes: 'anything', until: Math.min(echo.until, now + ms) });
  switch (echo.owes) {
    case 'text': {
      const bare = (text: string) => text.replace(/\s+/g, '');
      const isShown = draft !== null && (!draftComplete || bare(draft).includes(bare(echo.tail)));
      return isShown || composer === 'dialog' ? soon(NEXT_KEY_MS) : echo;
    }
    case 'type-ahead':
      return composer === 'none' ? echo : soon(KEY_MS);
    case 'answer':
      return composer === 'empty' ? soon(NEXT_KEY_MS) : echo;
    case 'erasure':
      return composer === 'empty' ? CAUGHT_UP : { ...echo, until: soon(KEY_MS).until };
    case 'anything':
      return echo;
  }
}

import type { Look } from '../../agent/state';
import { nearCursor, reportedActivity, reportedFailure } from '../../kinds/read/reading';
import { textAt, textBefore } from '../../kinds/read/rows';
import { now } from '../../system/clock';
import type { Screen } from '../../terminal/screen';
import type { AgentReader, Seen } from './agent-reader';

const BRACKETED_PASTE = 2004;

/** Puts all that an agent's rules need to know of its screen into plain data. */
export class Looks {
  /** When the program last wrote anything, and last turned bracketed paste on. */
  times = { drawnAt: 0, pasteOnAt: 0 };

  constructor(
    private readonly screen: Screen,
    private readonly reader: Pick<AgentReader, 'foreground'>,
  ) {
    screen.on('mode', (mode, set) => {
      if (mode === BRACKETED_PASTE && set) this.times = { ...this.times, pasteOnAt: now() };
    });
  }

  /** Call it after each write to the screen. */
  drawn(): void {
    this.times = { ...this.times, drawnAt: now() };
  }

  at({ kind: { name, isAgent, submit }, reading }: Seen): Look {
    const { screen } = this;
    const { x, y } = screen.cursor;
    const failure = reading.failure ?? reportedFailure(screen);
    const look: Look = {
      kind: { name, isAgent, submit },
      reading: failure ? { ...reading, failure } : reading,
      pid: this.reader.foreground?.pid ?? 0,
      ...this.times,
      bracketedPaste: screen.modes.bracketedPaste,
      statesActivity: reportedActivity(screen) !== undefined,
      size: screen.size,
    };
    if (reading.composer === 'draft') {
      look.cursorRow = { text: textAt(screen, y), lead: textBefore(screen, x, y) };
    } else if (
      reading.activity === 'blocked' ||
      (reading.activity === 'idle' && reading.composer !== 'empty')
    ) {
      const { first, last } = reading.rows ?? nearCursor(screen);
      const rows = Array.from({ length: last - first + 1 }, (_, n) => textAt(screen, first + n));
      look.shown = rows.join('\n').trim();
    }
    return look;
  }
}

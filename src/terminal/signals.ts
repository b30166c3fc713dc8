import { printableLine } from '../protocol/text';
import { REFUSED_MODES } from './replies';
import type { Xterm } from './xterm/xterm';

/** Fired in the middle of a write, so the cursor is where the sequence stood. */
export interface SignalEvents {
  /** Any OSC string but those for links, colours and the clipboard. */
  osc: [id: number, data: string];
  /** A private mode has been set or reset. */
  mode: [mode: number, set: boolean];
  clipboard: [base64: string];
  bell: [];
  /** The text of a desktop notification, by OSC 9, 99 or 777. */
  notification: [text: string];
}

export type Announce = <K extends keyof SignalEvents>(event: K, ...args: SignalEvents[K]) => void;

const MAX_TITLE_LENGTH = 512;
const MAX_STATUS_LENGTH = 4096;
const CLIPBOARD = 52;
const PROGRAM_STATUS = 7501;
/** By OSC number, with the text in its groups. */
const NOTIFICATIONS: Partial<Record<number, RegExp>> = {
  // After a number it is another command, such as a progress bar.
  9: /^(?!\d+(?:;|$))(.+)/s,
  // Kitty's, unless it is a query, an icon or encoded.
  99: /^(?![^;]*\b(?:e=1|p=(?!title|body)))[^;]*;(.+)/s,
  777: /^notify;([^;]*);?(.*)/s,
};

/** What a program tells its terminal besides what to draw: its modes, title, status and copies. */
export class Signals {
  title = '';
  programStatus: string | null = null;
  modifyOtherKeys = 0;

  constructor(
    private readonly xterm: Xterm,
    private readonly announce: Announce,
    private readonly reply?: (data: string) => void,
  ) {
    this.followPrivateModes('h', true);
    this.followPrivateModes('l', false);
    this.followModifyOtherKeys();
    this.followTitle();
    xterm.terminal.onBell(() => announce('bell'));
    xterm.terminal.parser.registerOscHandler(CLIPBOARD, (data) => this.copy(data));
    xterm.onOtherOsc((id, data) => this.hear(id, data));
  }

  reset(): void {
    this.title = '';
    this.programStatus = null;
    this.modifyOtherKeys = 0;
  }

  /** Takes a string, with the byte that ends it, past the emulator. Gives whether it was a copy. */
  hearLongCopy(string: Buffer): boolean {
    const opening = `\x1b]${CLIPBOARD};`;
    if (string.toString('latin1', 0, opening.length) !== opening) return false;
    const cancelled = !'\x07\x1b'.includes(string.toString('latin1', string.length - 1));
    return cancelled || this.copy(string.toString('latin1', opening.length, string.length - 1));
  }

  private followPrivateModes(final: string, set: boolean): void {
    this.xterm.onCsi({ prefix: '?', final }, ({ params, length }) => {
      for (const mode of params.subarray(0, length)) {
        if (!REFUSED_MODES.includes(mode)) this.xterm.setPrivateMode(mode, set);
        this.announce('mode', mode, set);
      }
      return true;
    });
  }

  private followModifyOtherKeys(): void {
    this.xterm.onCsi({ prefix: '>', final: 'm' }, ({ params, length }) => {
      const level = length > 1 ? (params[1] ?? 0) : 0;
      if (params[0] === 4 || (params[0] === 0 && length === 1))
        this.modifyOtherKeys = Math.min(level, 2);
      return true;
    });
    this.xterm.onCsi({ prefix: '>', final: 'n' }, ({ params }) => {
      if (params[0] === 4) this.modifyOtherKeys = 0;
      return true;
    });
  }

  private followTitle(): void {
    const { terminal } = this.xterm;
    terminal.onTitleChange(
      (title) => (this.title = printableLine(title.slice(0, MAX_TITLE_LENGTH))),
    );
    for (const id of [0, 2]) {
      terminal.parser.registerOscHandler(id, (data) => {
        this.announce('osc', id, data.slice(0, MAX_TITLE_LENGTH));
        return false;
      });
    }
  }

  /** A program may write the clipboard. Its request to read it, `?`, is never answered. */
  private copy(data: string): true {
    const base64 = data.slice(data.indexOf(';') + 1);
    if (/^[A-Za-z0-9+/]+={0,2}$/.test(base64)) {
      this.announce('clipboard', Buffer.from(base64, 'base64').toString('base64'));
    }
    return true;
  }

  private hear(id: number, data: string): void {
    if (id === PROGRAM_STATUS) {
      // Claude Code reports its state only to a terminal that echoes this question.
      if (data === '?') return this.reply?.(`\x1b]${PROGRAM_STATUS};?\x1b\\`);
      // A report with an id is about one of the program's background tasks.
      if (!/(^|:)id=/.test(data)) this.programStatus = data.slice(0, MAX_STATUS_LENGTH);
    }
    const text = NOTIFICATIONS[id]?.exec(data)?.slice(1).filter(Boolean).join(': ');
    if (text) this.announce('notification', printableLine(text.slice(0, MAX_TITLE_LENGTH)));
    this.announce('osc', id, data);
  }
}

/** What a program has asked of its terminal, as far as input and drawing depend on it. */
export interface Modes {
  alternate: boolean;
  bracketedPaste: boolean;
  focusReports: boolean;
  applicationCursor: boolean;
  applicationKeypad: boolean;
  /** Private modes 9, 1000, 1002 and 1003. */
  mouseTracking: 'none' | 'x10' | 'vt200' | 'drag' | 'any';
  mouseEncoding: 'default' | 'sgr';
  kittyFlags: number;
  modifyOtherKeys: number;
  /**
   * The program is in the middle of a frame (mode 2026). A screen has no timers, so this stays
   * set if the program never ends the frame: whoever waits on it needs a deadline of their own.
   */
  synchronized: boolean;
}

export interface Cursor {
  x: number;
  y: number;
  visible: boolean;
  /** N of `CSI N SP q`: 0 is the terminal's default, then block, underline and bar, odd if blinking. */
  shape: number;
  /** 0xRRGGBB, if the program has chosen one. */
  colour?: number;
}

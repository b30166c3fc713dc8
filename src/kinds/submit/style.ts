/** How a program takes a message. Keys have tmux's names. */
export interface SubmitStyle {
  /** `lines` is one bracketed paste per line, for a program that treats a long paste as a quotation. */
  paste: 'whole' | 'lines';
  /** How long after the paste is drawn Enter still counts as part of it. */
  enterGapMs: number;
  /** Stops a running turn. */
  interruptKey: string;
  /** Text that the program would act on as a command, were it sent as it is. */
  commands: RegExp | null;
}

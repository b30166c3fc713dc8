export const EXIT = {
  done: 0,
  failed: 1,
  usage: 2,
  /** A message is still held or unconfirmed, a wait timed out, or there is no answer. */
  notYet: 3,
} as const;

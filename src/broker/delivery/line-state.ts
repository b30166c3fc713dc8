import type { Reading } from '../../kinds/read/reading';

/** Whether a key would answer a question. */
export function isAsking({ composer, activity }: Reading): boolean {
  return composer === 'dialog' || activity === 'blocked';
}

/** Whether keys that were typed for the input line would reach it. */
export function isLine({ composer, activity }: Reading): boolean {
  return (composer === 'empty' || composer === 'draft') && activity !== 'blocked';
}

import { reading, type Reader } from './reading';

export const readUnknown: Reader = (facts) =>
  reading('none', facts.started ? 'idle' : 'starting', 'no input line is known for this program');

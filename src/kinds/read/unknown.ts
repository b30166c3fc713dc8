import { nearCursor, reading, type Reader } from './reading';

export const readUnknown: Reader = (screen, facts, process) =>
  reading(
    'none',
    facts.started || process ? 'idle' : 'starting',
    'no input line is known for this program',
    nearCursor(screen),
  );

import { nearCursor, reading, type Reader } from './reading';
import { reportedActivity } from './reported-activity';

export const readUnknown: Reader = (screen, facts, process) =>
  reading(
    'none',
    reportedActivity(screen) ?? (facts.started || process ? 'idle' : 'starting'),
    'no input line is known for this program',
    nearCursor(screen),
  );

import type { Recording } from '../terminal/recording';
import { Screen } from '../terminal/screen';
import type { Kind } from './kind';
import { reading, type Reading } from './read/reading';
import { StreamFacts } from './read/stream-facts';

/** Enough for the start of a prompt that has scrolled off the top. */
const SCROLLBACK_ROWS = 200;

/** One reading for each marker, from the output alone. */
export function readingsAtMarkers({ size, events }: Recording, kind: Kind): Reading[] {
  const screen = new Screen({ size, scrollback: SCROLLBACK_ROWS });
  const facts = new StreamFacts(screen);
  const readings: Reading[] = [];
  for (const event of events) {
    if (event.type === 'output') {
      facts.wrote(screen.write(event.data));
    } else if (event.type === 'resize') {
      screen.resize(event.size);
      facts.resized();
    } else if (event.type === 'marker') {
      readings.push(
        screen.modes.synchronized
          ? reading('none', readings.at(-1)?.activity ?? 'starting', 'a frame is half drawn')
          : kind.read(screen, facts, null),
      );
    }
  }
  screen.dispose();
  return readings;
}

import { once } from 'node:events';
import type { Command } from 'commander';
import { followEvents } from '../../client/follow-events';
import { LiveFleet } from '../../client/live-fleet';
import { parseDuration } from '../arguments';
import { withFleet } from '../connect';
import { example, jsonText, printError } from '../output';

export function define(command: Command): void {
  command
    .description('print what happens on every host, one JSON object a line, until interrupted')
    .option(
      '--since <duration>',
      'start with what happened in the last 30m, 2h, 7d...',
      parseDuration,
    )
    .option('--json', 'changes nothing: the lines are always JSON')
    .addHelpText(
      'after',
      example(`agents events | jq -c 'select(.type == "blocked")'`, 'agents events --since 1h'),
    )
    .action(({ since = 0 }: { since?: number }) =>
      withFleet(async (fleet) => {
        const live = new LiveFleet(fleet, { view: true });
        const interrupted = new AbortController();
        // Counted from the start of this process, so that nothing is missed while it connects.
        followEvents(live, -since, {
          signal: interrupted.signal,
          notice: printError,
          async events(events) {
            const lines = events.map((event) => `${jsonText(event)}\n`).join('');
            if (lines && !process.stdout.write(lines)) await once(process.stdout, 'drain');
          },
        });
        await Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((name) => once(process, name)));
        interrupted.abort();
        await live.close();
      }),
    );
}

import { readFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { loadConfig } from '../../config/config';
import { findHome } from '../../config/home';
import { kindNamed } from '../../kinds';
import { readingsAtMarkers } from '../../kinds/replay';
import { AgentsError, messageOf } from '../../protocol/errors';
import { parseRecording } from '../../terminal/recording';
import { example, printJson, type JsonOption } from '../output';
import { printTable } from '../table';

export function define(command: Command): void {
  command
    .description('read the input line at each marker of a recording')
    .argument('<file>', 'an asciicast file, of version 2 or 3')
    .requiredOption('--kind <kind>', 'how to read it: claude, codex, gemini, opencode, shell...')
    .option('--json', 'print an array, with an object for each marker')
    .addHelpText('after', example('agents inspect session.cast --kind claude'))
    .action(async (file: string, options: JsonOption & { kind: string }) => {
      const kind = kindNamed(options.kind, loadConfig(findHome().configFile).kinds);
      const text = await readFile(file, 'utf8').catch((error: unknown) => {
        throw new AgentsError('failed', `cannot read ${file}: ${messageOf(error)}`);
      });
      const readings = readingsAtMarkers(parseRecording(text, file), kind);
      if (options.json) {
        return printJson(
          readings.map(({ composer, activity, draft }) => ({ composer, activity, draft })),
        );
      }
      await printTable(
        ['MARKER', 'COMPOSER', 'ACTIVITY', 'REASON', 'DRAFT'],
        readings.map(({ composer, activity, reason, draft }, index) => [
          String(index + 1),
          composer,
          activity,
          reason,
          draft === null ? '' : JSON.stringify(draft),
        ]),
      );
    });
}

import type { Command } from 'commander';
import { printableLine } from '../../protocol/text';
import { withAgent } from '../connect';
import { example, print, printJson, type JsonOption } from '../output';

export function define(command: Command): void {
  command
    .description('say why a message would go or be held now, with the rows that show it')
    .argument('<agent>')
    .option('--json', 'print it as JSON')
    .addHelpText('after', example('agents explain api'))
    .action((address: string, { json }: JsonOption) =>
      withAgent(address, async ({ broker, agent }) => {
        const reading = await broker.call('explain', { agent });
        if (json) return printJson(reading);
        const { gate, reason, kind, composer, evidence, activity, held, rows, cursor } = reading;
        const mark = (y: number) => `${y === cursor.y ? '>' : ' '}${String(y + 1).padStart(3)}`;
        const lines = [
          `gate      ${gate}: ${reason}`,
          `kind      ${kind}`,
          `composer  ${composer}: ${evidence}`,
          `activity  ${activity}`,
          `held      ${held}`,
          '',
          ...rows.map(({ y, text }) => `${mark(y)} │${text}`),
        ];
        print(lines.map(printableLine).join('\n'));
      }),
    );
}

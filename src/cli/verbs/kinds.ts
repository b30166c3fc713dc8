import type { Command } from 'commander';
import { example, printJson, type JsonOption } from '../output';
import { printTable } from '../table';

const yesNo = (value: boolean | null) => (value === null ? '-' : value ? 'yes' : 'no');

export function define(command: Command): void {
  command
    .description('list the kinds of agent, and what each can do')
    .option('--json', 'print an array of {name, tested, answers, resume, command, asks}')
    .addHelpText('after', example('agents kinds'))
    .action(async ({ json }: JsonOption) => {
      const { loadConfig } = await import('../../config/config');
      const { findHome } = await import('../../config/home');
      const { kindsInForce } = await import('../../kinds');
      const kinds = kindsInForce(loadConfig(findHome().configFile).kinds).map((kind) => ({
        name: kind.name,
        tested: kind.tested ?? null,
        answers: kind.hooks !== undefined,
        resume: kind.resume !== undefined,
        command: kind.command ?? null,
        asks: kind.approvesTools === undefined ? null : !kind.approvesTools,
      }));
      if (json) return printJson(kinds);
      await printTable(
        ['KIND', 'COMMAND', 'TESTED', 'ANSWERS', 'RESUME', 'ASKS FIRST'],
        kinds.map(({ name, command, tested, answers, resume, asks }) => [
          ...[name, command ?? '-', tested ?? '-'],
          ...[answers, resume, asks].map(yesNo),
        ]),
      );
    });
}

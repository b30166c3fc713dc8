import type { Command } from 'commander';
import type { SessionOptions } from '../../tui/context';
import { PASSTHROUGH_HELP, openSession } from '../open-session';
import { example } from '../output';

export function define(command: Command): void {
  command
    .description('show agents side by side; Ctrl+] ? lists the keys')
    .argument('[agents...]', 'only these (default: all agents of all hosts)')
    .option('--passthrough', PASSTHROUGH_HELP)
    .addHelpText('after', example('agents tui', 'agents tui api web@box'))
    .action((names: string[], options: SessionOptions) => openSession(names, options));
}

import type { Command } from 'commander';
import type { SessionOptions } from '../../tui/context';
import { PASSTHROUGH_HELP, openSession } from '../open-session';
import { example } from '../output';

export function define(command: Command): void {
  command
    .description('show one agent in the whole terminal; Ctrl+] d detaches')
    .argument('<agent>')
    .option('--view', 'only watch: never type, and never resize')
    .option('--passthrough', PASSTHROUGH_HELP)
    .addHelpText('after', example('agents attach api', 'agents attach api --view'))
    .action((name: string, options: SessionOptions) =>
      openSession([name], { ...options, bare: true }),
    );
}

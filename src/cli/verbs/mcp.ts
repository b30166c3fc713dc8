import type { Command } from 'commander';
import { example } from '../output';

export function define(command: Command): void {
  command
    .description('serve MCP on stdio, so that one agent can direct others')
    .option('--allow-shell', 'let it start any program, and send to shells')
    .addHelpText('after', example('claude mcp add --scope user agents -- agents mcp'))
    .action(async (options: { allowShell?: boolean }) => {
      const { serve } = await import('../../mcp/server');
      await serve(options);
    });
}

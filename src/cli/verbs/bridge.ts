import type { Command } from 'commander';
import type { BridgeOptions } from '../../client/box/bridge';
import { findHome } from '../../config/home';
import { example } from '../output';

export function define(command: Command): void {
  command
    .description("serve this machine's broker on stdio; another machine runs it through ssh")
    .option('--reconnect', 'leave the broker stopped if somebody has stopped it')
    .addHelpText('after', example('ssh box agents bridge'))
    .action(async (options: BridgeOptions) => {
      const { runBridge } = await import('../../client/box/bridge');
      await runBridge(findHome(), options);
      // Its stdin may never end, on a link that is half open.
      process.exit();
    });
}

import type { Command } from 'commander';
import { formatAddress, LOCAL_HOST } from '../../protocol/address';
import { messageOf } from '../../protocol/errors';
import { SURVEY_TIMEOUT_MS } from '../../client/fleet';
import { withFleet } from '../connect';
import { example, printError, printJson, type JsonOption } from '../output';
import { printTable } from '../table';

export function define(command: Command): void {
  command
    .description('list the worktrees that rm has kept; diff, merge and rm take their names')
    .option('--json', 'print an array of {name, host, path, branch, reason}')
    .addHelpText('after', example('agents worktrees'))
    .action(({ json }: JsonOption) =>
      withFleet(async (fleet) => {
        const boxes = (await fleet.boxes()).map((box) => [box.transport.host.name, box] as const);
        const lists = [[LOCAL_HOST, fleet.local] as const, ...boxes].map(([host, broker]) =>
          broker.call('keptWorktrees', {}, { timeoutMs: SURVEY_TIMEOUT_MS }).then(
            (kept) => kept.map((worktree) => ({ ...worktree, host })),
            (error: unknown) => {
              if (host === LOCAL_HOST) throw error;
              printError(`${host}: ${messageOf(error)}`);
              return [];
            },
          ),
        );
        const kept = (await Promise.all(lists)).flat();
        if (json) return printJson(kept);
        if (kept.length === 0) return printError('no worktree has been kept');
        const rows = kept.map((each) => [formatAddress(each), each.branch, each.reason, each.path]);
        await printTable(['NAME', 'BRANCH', 'KEPT BECAUSE', 'FOLDER'], rows);
      }),
    );
}

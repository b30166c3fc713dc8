import type { Command } from 'commander';
import { listMessages } from '../../client/messages';
import type { MessageInfo, MessageState } from '../../protocol/message';
import { printable } from '../../protocol/text';
import type { Style } from '../colour';
import { withFleet } from '../connect';
import { example, print, printError, printJson, type JsonOption } from '../output';
import { printTable, type Cell } from '../table';

/** Leaves room on a line for the reason. */
const PREVIEW_LENGTH = 40;

const STATE_STYLE: Partial<Record<MessageState, Style>> = {
  held: 'yellow',
  unconfirmed: 'red',
  cancelled: 'dim',
};

export function define(command: Command): void {
  command
    .description('list the messages that are held, and the latest that are not')
    .argument('[agent]')
    .option('--json', 'print an array of messages, with their whole text')
    .addHelpText('after', example('agents inbox', 'agents inbox api --json'))
    .action((address: string | undefined, { json }: JsonOption) =>
      withFleet(async (fleet) => {
        const preview = json ? undefined : PREVIEW_LENGTH + 1;
        const { messages, missing } = await listMessages(fleet, { address, preview });
        for (const line of missing) printError(line);
        if (json) return printJson(messages);
        if (messages.length === 0) return printError('no messages');
        await printTable(['ID', 'AGENT', 'STATE', 'TEXT', 'REASON'], messages.map(rowOf));
        const aside = messages.findLast(({ setAside }) => setAside !== null);
        if (aside) print(`\nSet aside for ${aside.id}:\n${printable(aside.setAside ?? '')}`);
      }),
    );
}

function rowOf({ id, agent, state, text, reason }: MessageInfo): Cell[] {
  const start = text.length > PREVIEW_LENGTH ? `${text.slice(0, PREVIEW_LENGTH - 1)}…` : text;
  return [id, agent, { text: state, style: STATE_STYLE[state] }, start, reason ?? ''];
}

import * as z from 'zod';
import { kindOfCommand } from '../../../kinds';
import type { UserKinds } from '../../../kinds/kind';
import { splitWords } from '../../../protocol/split-words';
import { AgentRecord, foundRecord } from '../../agent-record';
import type { ControlClient } from './control-client';
import { placeOf, sizeOf, type PaneFacts } from './facts';
import { SizeLoan } from './window-size';

/** Leaves room in a name for the pane's number. */
const MAX_LABEL_CHARACTERS = 40;

export const PaneRecord = z.object({
  agent: AgentRecord,
  /** As `placeOf` gives it. */
  place: z.string(),
  pid: z.int(),
  loan: SizeLoan,
});
export type PaneRecord = z.infer<typeof PaneRecord>;

/** The window's name if somebody has given it one, or else the session's; and then the pane's number. */
export function nameOf({ label, id }: PaneFacts): string {
  const valid = label.normalize().replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '-');
  const stem = [...valid.replace(/^[\p{M}.-]+|-+$/gu, '')].slice(0, MAX_LABEL_CHARACTERS).join('');
  return `${stem || 'pane'}-${id.slice(1)}`;
}

/** What the pane was started with. tmux quotes it, and gives a command of one word to a shell. */
export function commandOf(client: ControlClient, { id }: PaneFacts): Promise<string[]> {
  const format = "'#{?pane_start_command,#{pane_start_command},#{default-shell}}'";
  return client.ask(`display-message -p -t ${id} ${format}`, 1, ([lines = []]) => {
    const words = splitWords(Buffer.from(lines.join(' '), 'latin1').toString());
    return words.length === 1 ? splitWords(words.join('')) : words;
  });
}

export function recordOf(
  host: string,
  name: string,
  facts: PaneFacts,
  command: string[],
  kinds: UserKinds,
): PaneRecord {
  const place = placeOf(facts);
  return {
    agent: {
      ...foundRecord({
        name,
        host,
        command,
        kind: kindOfCommand(command, kinds).name,
        size: sizeOf(facts),
      }),
      cwd: facts.folder,
      // One server can be added under two names.
      instance: `${place}.${facts.pid}@${host}`,
    },
    place,
    pid: Number(facts.pid),
    loan: null,
  };
}

import * as z from 'zod';
import { readDiff } from '../../client/worktrees';
import { KIB } from '../../protocol/limits';
import { counted } from '../../protocol/text';
import { Address, defineTool } from '../tool';

/** About 20,000 tokens, which is under what agents take from one tool call. */
const MAX_TEXT_LENGTH = 64 * KIB;
const MAX_FILES_LISTED = 300;

export const getAgentDiff = defineTool({
  name: 'get_agent_diff',
  description:
    'Gives what an agent has changed in its git repository, as a list of files and a unified ' +
    'diff: its commits, edits and new files, or only those of one turn.',
  input: z.strictObject({
    agent: Address,
    turn: z
      .union([z.int().min(1), z.literal('last')])
      .optional()
      .describe('Only this turn, counted from 1, or "last"'),
    path: z
      .string()
      .optional()
      .describe('Only this file or folder, from the top of the repository'),
  }),
  readOnly: true,
  async run({ agent, turn, path }, { fleet, signal }) {
    const diff = await readDiff(await fleet.locate(agent), { turn }, signal);
    const prefix = path?.replace(/\/*$/, '/') ?? '';
    const files = diff.files.filter((file) => `${file.path}/`.startsWith(prefix));
    const list = [
      `${counted(files.length, 'file')} changed since ${diff.base}`,
      ...(diff.note ? [`Note: ${diff.note}`] : []),
      ...files
        .slice(0, MAX_FILES_LISTED)
        .map(
          (file) =>
            `${file.status} ${file.path} (${file.summary ?? `+${file.added} -${file.removed}`})`,
        ),
    ];
    const text = `${list.join('\n')}\n\n${files.map((file) => file.patch).join('')}`;
    if (text.length <= MAX_TEXT_LENGTH) return text;
    const start = text.slice(0, text.lastIndexOf('\n', MAX_TEXT_LENGTH));
    return `${start}\n[Cut here. Ask for one "path" to see the rest.]`;
  },
});

// What one turn changed, and taking turns back.
import { mkdir } from 'node:fs/promises';
import type { Comparison } from '../../git/diff';
import { listed } from '../../git/names';
import { locateOrFail } from '../../git/repository';
import { revertedTree } from '../../git/trees';
import { undoSpans } from '../../git/undo';
import { AgentsError } from '../../protocol/errors';
import type { Response } from '../../protocol/routes';
import { printableLine } from '../../protocol/text';
import type { Agent } from '../agent';
import { logged } from '../log';
import type { TurnCheckpoints, TurnRecord } from './turn-checkpoints';
import { checkoutFolderOf, folderOf, type Caller } from './workplaces';

const MAX_FILES_TOLD = 20;
const MAX_NOTE_LENGTH = 4000;

/** `read` gets the turn's change, and the reasons to doubt that it is just the agent's work. */
export async function compareTurn<T>(
  checkpoints: TurnCheckpoints,
  agent: Agent,
  which: number | 'last',
  caller: Caller,
  read: (comparison: Comparison, turn: number, note?: string) => Promise<T>,
): Promise<T> {
  const record = pick(agent, await checkpoints.turnsOf(agent), which);
  const start = startOf(agent, record);
  const live = checkpoints.sharing(agent, record).map(({ other }) => other.record.name);
  const shared = [...new Set([...record.shared, ...(record.endedAt ? [] : live)])];
  const { comparison, unknown } = await checkpoints.use(agent, record.top, async (store) => {
    const end = record.end ?? (await store.take()).commit;
    const { doubtful, unknown } = await store.changes(start, end);
    const range = [start, await revertedTree(store.git, end, doubtful)];
    return { comparison: { git: store.reader(caller.signal), range }, unknown };
  });
  const notes = [
    !record.end && 'the turn has not ended',
    shared.length > 0 &&
      `turn ${record.turn} overlapped a turn of ${shared.join(', ')} in the same folder, so some of this may be another agent's change`,
    unknown.length > 0 && leftOut(unknown),
    record.undone && `turn ${record.turn} has been undone`,
  ];
  return read(comparison, record.turn, notes.filter(Boolean).join('; ') || undefined);
}

/** Puts back what this turn and the later ones changed, and leaves the agent a note of it. */
export async function undoTurns(
  checkpoints: TurnCheckpoints,
  agent: Agent,
  which: number | 'last',
  caller: Caller,
): Promise<Response<'undo'>> {
  const { turn, top } = pick(agent, await checkpoints.turnsOf(agent), which);
  const all = await checkpoints.turnsOf(agent);
  const refuse = (cause: string, hint?: string) =>
    new AgentsError('conflict', `${cause}; nothing was undone`, hint);
  return checkpoints.use(
    agent,
    top,
    async (store) => {
      const [busy] = checkpoints.sharing(agent, { top, startedAt: Date.now() });
      const isWorking =
        agent.reader.current.kind.isAgent && ['working', 'blocked'].includes(agent.status);
      if (isWorking || all.some(({ endedAt }) => endedAt === undefined))
        throw refuse(`${agent.address} is in a turn`, 'Wait for its end, or interrupt it.');
      if (busy) throw refuse(`${busy.other.address} is in a turn in the same folder`);
      const records = [];
      for (let number = turn; number <= agent.state.turns.count; number++)
        records.push(pick(agent, all, number));
      const spans = records.map((record) => {
        const label = `turn ${record.turn}`;
        if (record.top !== top) throw refuse(`${label} was in another checkout, ${record.top}`);
        if (record.shared.length > 0)
          throw refuse(
            `${label} overlapped a turn of ${record.shared.join(', ')} in the same folder`,
          );
        const start = startOf(agent, record);
        return { label, start, end: record.end ?? start, undone: record.undone };
      });

      const { files, unknown, saved, restore } = await undoSpans(store, spans);
      if (files.length === 0 && records.every(({ undone }) => undone)) {
        const hint =
          turn > 1
            ? `To go further back: agents undo ${agent.address} --turn ${turn - 1}`
            : undefined;
        throw new AgentsError('conflict', `turn ${turn} has been undone already`, hint);
      }
      if (files.length > 0) {
        for (const record of records) record.undone = true;
        await checkpoints.save(agent);
        // Git deletes a folder that has become empty.
        await mkdir(folderOf(agent.record), { recursive: true }).catch(() => {});
        const note = [agent.record.note, noteOf(records.length, files)].filter(Boolean).join(' ');
        await agent.update({ note: note.slice(-MAX_NOTE_LENGTH) }).catch(logged('saving a note'));
      }
      return { files, turn, saved, restore, note: unknown.length > 0 ? leftOut(unknown) : null };
    },
    { env: caller.env },
  );
}

function noteOf(turns: number, files: string[]): string {
  const more = files.length > MAX_FILES_TOLD ? [`and ${files.length - MAX_FILES_TOLD} more`] : [];
  const which = turns === 1 ? 'last turn was' : `last ${turns} turns were`;
  const names = [...files.slice(0, MAX_FILES_TOLD), ...more].join(', ');
  return printableLine(
    `Your ${which} undone by the user. These files are back as they were before: ${names}.`,
  );
}

function leftOut(names: string[]): string {
  return `left out ${listed(names)}: too large for a checkpoint, unreadable, a repository, or ignored until then`;
}

function pick(agent: Agent, turns: TurnRecord[], which: number | 'last'): TurnRecord {
  const { address, state, record } = agent;
  const number = which === 'last' ? state.turns.count : which;
  const found = turns.find(({ turn }) => turn === number);
  if (found) return found;
  locateOrFail(checkoutFolderOf(record));
  if (number === 0) throw new AgentsError('not_found', `${address} has had no turn`);
  const cause =
    number > state.turns.count
      ? `${address} has had no turn ${number}`
      : `turn ${number} of ${address} has no checkpoint: it is too old, or was outside git`;
  throw new AgentsError('not_found', cause, `See "agents log ${address}".`);
}

function startOf({ address }: Agent, { turn, start, missed }: TurnRecord): string {
  if (start && !missed) return start;
  const cause = `a checkpoint of turn ${turn} was missed: ${missed ?? 'the broker ended meanwhile'}`;
  throw new AgentsError('failed', cause, `"agents diff ${address}" shows all its changes.`);
}

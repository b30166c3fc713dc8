// What a review asks of the agent and of its checkout. Each gives what to tell the person.
import { join } from 'node:path';
import type { Located } from '../../client/fleet';
import { readLog } from '../../client/history';
import { type Sent, sendTo } from '../../client/send-message';
import { mergeAgent, undoTurns } from '../../client/worktrees';
import { formatAddress, LOCAL_HOST } from '../../protocol/address';
import type { AgentInfo } from '../../protocol/agent';
import { AgentsError } from '../../protocol/errors';
import { counted, firstLine, revealed } from '../../protocol/text';
import type { Span } from '../chrome/line';
import type { Needs, Ui } from '../context';
import { editorCommand, runEditor } from '../dialogs/editor';
import { COMMENTS_OPENING } from './comments';

/** More names than this are counted. */
const NAMED_FILES = 8;
const CONFLICT_OPENING = 'Your work conflicts with';
/** How far back a prompt of the person's own is looked for. */
const RECENT_TURNS = 30;

export function someOf(files: string[]): string {
  const more = files.length - NAMED_FILES;
  const named = files.slice(0, NAMED_FILES).map(revealed).join(', ');
  return more > 0 ? `${named} and ${more} more` : named;
}

export function describeSent(what: string, { state, reason }: Sent): Span {
  const text = `${what} ${state}${reason ? `: ${reason}` : ''}`;
  return { text, tone: state === 'delivered' ? 'good' : 'warning' };
}

export async function undo(located: Located, from: number | undefined): Promise<Span> {
  const { files, turn, restore, note } = await undoTurns(located, from);
  const done = files.length
    ? `undid turn ${turn}: ${someOf(files)}`
    : `turn ${turn} changed nothing`;
  const parts = [done, note, restore && `To get it back: ${restore}`];
  return { text: parts.filter(Boolean).join('. '), tone: 'good' };
}

/** The first line of the latest prompt that a review did not write. */
export async function usualCommitMessage({ broker }: Located, agent: AgentInfo): Promise<string> {
  const isOwn = (line: string | null) =>
    Boolean(line) && ![COMMENTS_OPENING, CONFLICT_OPENING].some((ours) => line?.startsWith(ours));
  const query = { agent: { id: agent.id }, limit: RECENT_TURNS };
  // An older broker has no log, and the message is only a suggestion.
  const turns = await readLog(broker, agent.host, query).catch(() => []);
  const lines = [...turns.map(({ prompt }) => firstLine(prompt ?? '')), agent.task];
  return lines.findLast(isOwn) ?? `Work of ${agent.name}`;
}

export async function merge(
  located: Located,
  options: { commit: string; squash: boolean },
): Promise<Span> {
  const { branch, base, commits, warning } = await mergeAgent(located, options);
  const done = commits
    ? `merged ${counted(commits, 'commit')} of ${branch} into ${base}`
    : `${base} already has all of ${branch}`;
  return warning ? { text: `${done}; ${warning}`, tone: 'warning' } : { text: done, tone: 'good' };
}

export async function askToResolve(
  ui: Ui,
  located: Located,
  base: string,
  files: string[],
): Promise<Span> {
  const where = files.length ? ` in ${someOf(files)}` : '';
  const text =
    `${CONFLICT_OPENING} ${base}${where}. Commit it, merge ${base} into your branch, resolve ` +
    `the conflicts so that both changes keep working, and commit the merge. Do not change ${base} itself.`;
  const told = ui.ifLeft(() => 'The request to resolve may not have arrived. See "agents inbox".');
  const { signal } = ui;
  const sent = await sendTo(located, text, { agentsOnly: true, signal }).finally(() => {
    if (!signal.aborted) told();
  });
  return describeSent('the request to resolve it is', sent);
}

/** On a box it is that box's editor, since the file is there. */
export async function editFile(
  ui: Needs<'tty'>,
  agent: AgentInfo,
  { top, path, line }: { top?: string; path: string; line: number },
): Promise<void> {
  const address = formatAddress(agent);
  if (!top)
    throw new AgentsError('unsupported', `the broker of ${address} is too old to name its files`);
  const command = editorCommand(join(top, path), line);
  const exec = [process.execPath, ...process.argv.slice(1, 2), 'exec', address, '--'];
  await ui.tty.lend(ui.signal, () =>
    runEditor(agent.host === LOCAL_HOST ? command : [...exec, ...command]),
  );
}

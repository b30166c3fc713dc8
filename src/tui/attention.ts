// Bringing the person to the agents that need them, and telling them what they have missed.
import { formatAddress } from '../protocol/address';
import type { AgentInfo, Size } from '../protocol/agent';
import { formatAge } from '../protocol/text';
import { wordWrapped } from './chrome/line';
import { type Need, isCalling, needOf, needingAttention } from './chrome/status';
import type { Needs } from './context';
import { inside } from './layout/rect';
import { notification } from './tty/desktop';

/** What a program's dialog takes around its words: a box, numbers, a heading, blank rows and hints. */
const DIALOG_MARGIN: Size = { cols: 8, rows: 6 };
/** For a dialog that could not be read, which is often because its pane cuts it. */
const USUAL_DIALOG: Size = { cols: 56, rows: 20 };
/** A desktop shows about this much. */
const NOTIFICATION_LENGTH = 240;

function dialogFits({ question, kind }: AgentInfo, { cols, rows }: Size): boolean {
  if (!question?.choices.length) {
    const drawsDialogs = kind !== 'unknown' && kind !== 'shell';
    return !drawsDialogs || (cols >= USUAL_DIALOG.cols && rows >= USUAL_DIALOG.rows);
  }
  const text = [question.text, ...question.choices].join('\n');
  return (
    wordWrapped(text, Math.max(1, cols - DIALOG_MARGIN.cols)).length + DIALOG_MARGIN.rows <= rows
  );
}

export function focusNextInNeed(ui: Needs<'tabs'>): void {
  const { tabs } = ui;
  const queue = needingAttention(tabs.agents);
  const next = queue[queue.findIndex((agent) => agent === tabs.board.focused) + 1] ?? queue[0];
  if (!next) return ui.say('no agent needs you');
  tabs.goTo(next.id);
  const { tiles } = tabs.board;
  const rect = tiles.length > 1 && tiles.find(({ agent }) => agent === next)?.rect;
  if (rect && next.status === 'blocked' && !dialogFits(next, inside(rect))) tabs.board.enlarge();
}

/** The pane that the person has before them, if any. */
function inSight({ attended, board, dialog }: Needs<'board' | 'attended'>): AgentInfo | undefined {
  return attended && dialog?.cols !== Infinity ? board.focused : undefined;
}

/** `done`, `failed` and a bell need the person until they have the pane before them. */
export function markSeen(ui: Needs<'events' | 'board' | 'live' | 'attended'>): void {
  let reported = '';
  ui.events.on('change', () => {
    const agent = inSight(ui);
    if (!agent || (agent.status !== 'done' && needOf(agent) !== 'failed' && !agent.alert)) return;
    const news = `${agent.id} ${agent.since} ${agent.failure} ${agent.alert?.at}`;
    if (news === reported) return;
    reported = news;
    const request = { agent: { instance: agent.instance } };
    ui.attempt(ui.live.brokerOf(agent).call('seen', request, { signal: ui.signal }));
  });
}

function describe(agent: AgentInfo, need: Need, project: string): string {
  const name = formatAddress(agent);
  const [what, why] = {
    blocked: [`${name} is blocked in ${project}`, agent.question?.text],
    failed: [`${name} has failed in ${project}`, agent.failure],
    held: [`a message to ${name} is still held`, `${agent.hold?.reason} (in ${project})`],
    done: [`${name} is done in ${project}`, agent.summary],
  }[need];
  const text = why ? `${what}: ${why.replace(/\s+/g, ' ')}` : `${what}`;
  return [...text.slice(0, 2 * NOTIFICATION_LENGTH)].slice(0, NOTIFICATION_LENGTH).join('');
}

/** Notifies once for each need, and each question, that arises out of the person's sight. */
export function watchAttention(ui: Needs<'events' | 'tabs' | 'board' | 'tty' | 'attended'>): void {
  let known = new Map<string, { need?: Need; question?: string }>();
  ui.events.on('change', () => {
    const { tabs, tty, settings } = ui;
    const before = known;
    known = new Map();
    for (const agent of tabs.agents) {
      const was = before.get(agent.id);
      const [need, question] = [needOf(agent), agent.question?.text || undefined];
      // An outage hides a need, but is not the end of it.
      known.set(agent.id, agent.status === 'unreachable' && was ? was : { need, question });
      const isNews = was && (need !== was.need || (question && question !== was.question));
      const isClosing = agent.status === 'exited' && tabs.isSplit(agent);
      if (!need || !isNews || isClosing || agent === inSight(ui)) continue;
      const text = describe(agent, need, tabs.projectOf(agent));
      tty.write(notification(settings.config.notifications, text));
    }
  });
}

/** Passes on each bell and notification of a program that is out of the person's sight. */
export function watchAlerts(ui: Needs<'events' | 'tabs' | 'board' | 'tty' | 'attended'>): void {
  let known = new Map<string, number | undefined>();
  ui.events.on('change', () => {
    const { agents } = ui.tabs;
    const before = known;
    known = new Map(agents.map(({ id, alert }) => [id, alert?.at]));
    for (const agent of agents) {
      const isNews = before.has(agent.id) && before.get(agent.id) !== agent.alert?.at;
      if (!isNews || !isCalling(agent) || agent === inSight(ui)) continue;
      const said = agent.alert?.text ? `: ${agent.alert.text}` : ' rang the bell';
      const text = `${formatAddress(agent)}${said}`;
      ui.tty.write(notification(ui.settings.config.notifications, text));
      ui.say(text, 'warning');
    }
  });
}

const NEWS = {
  blocked: 'asked',
  failed: 'failed',
  held: 'got stuck',
  done: 'finished',
  exited: 'exited',
};
const MOST_NAMES = 3;

/** Says what has happened since the person left, as each host first answers. */
export function reportAbsence(ui: Needs<'events' | 'tabs'>, leftAt: number): void {
  const away = formatAge(Date.now() - leftAt);
  const news: { name: string; what: string }[] = [];
  let awaited: Set<string> | undefined;

  ui.events.on('change', function hear() {
    const { agents } = ui.tabs;
    awaited ??= new Set(agents.map(({ id }) => id));
    const before = news.length;
    for (const agent of agents) {
      if (agent.status === 'unreachable' || !awaited.delete(agent.id)) continue;
      const kind = needOf(agent) ?? (agent.status === 'exited' ? 'exited' : undefined);
      if (kind && agent.since > leftAt) news.push({ name: formatAddress(agent), what: NEWS[kind] });
    }
    if (!awaited.size) ui.events.off('change', hear);
    if (news.length === before) return;
    const parts = Object.values(NEWS).flatMap((what) => {
      const names = news.filter((item) => item.what === what).map(({ name }) => name);
      if (!names.length) return [];
      return `${names.length > MOST_NAMES ? `${names.length} agents` : names.join(', ')} ${what}`;
    });
    ui.say(`since you left ${away} ago: ${parts.join('; ')}`, 'accent');
  });
}

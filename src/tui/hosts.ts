// What the TUI says and does about a host that is not connected.
import type { LiveHost } from '../client/live-fleet';
import { wasLost } from '../client/resume-agents';
import { isBox } from '../protocol/address';
import { messageOf } from '../protocol/errors';
import { printableLine } from '../protocol/text';
import type { Span } from './chrome/line';
import type { Needs } from './context';
import type { Pane } from './panes/pane';

/** For the status line, which is the only place for a host that has no pane on this page. */
export function hostNotes({ live, settings }: Needs<'live'>): Span[] {
  return live.hosts.flatMap(({ name, state }): Span | [] => {
    if (state === 'connected') return [];
    if (state === 'locked')
      return { text: `${name} locked (${settings.keymap.label('reattach')})`, tone: 'warning' };
    return { text: `${name} ${state}`, tone: state === 'connecting' ? 'quiet' : 'bad' };
  });
}

/** For the border of a pane whose box is not connected. What to do comes first: it may be cut. */
export function outageNote({ agent }: Pane, { live, settings }: Needs<'live'>): Span | undefined {
  const host = live.host(agent.host);
  if (!host || !isDown(host)) return undefined;
  const again = settings.keymap.label('reattach');
  if (host.state === 'connecting') return { text: 'connecting; keys are dropped', tone: 'quiet' };
  if (host.state === 'locked') return { text: `${again} logs in; ${host.reason}`, tone: 'warning' };
  if (host.linked) return { text: `${again} tries again; ${host.reason}`, tone: 'bad' };
  return { text: `reconnecting, keys are dropped; ${host.reason}`, tone: 'bad' };
}

/**
 * Tries the focused pane's box now. If that pane lacks nothing, it tries the other boxes, so that
 * one with no pane can be logged in to. False if the pane itself is what needs attention.
 */
export function reconnect(ui: Needs<'live' | 'panes' | 'tty'>): boolean {
  const { live, panes } = ui;
  const down = live.hosts.filter(isDown);
  const own = down.filter(({ name }) => name === panes.focused?.agent.host);
  const wanted = own.length || (panes.focused && !isWell(panes.focused)) ? own : down;
  const locked = wanted.find(({ state }) => state === 'locked');
  if (locked) ui.attempt(logIn(ui, locked));
  else if (wanted.length) {
    for (const { name } of wanted) live.retry(name);
    ui.say(`trying ${wanted.map(({ name }) => name).join(', ')} again`);
  }
  return wanted.length > 0;
}

function isDown(host: LiveHost): boolean {
  return isBox(host) && host.state !== 'connected';
}

function isWell({ agent, role, input, output }: Pane): boolean {
  const linked = input?.link.state.phase === 'live' && output.link.state.phase === 'live';
  return linked && role !== 'watch' && !wasLost(agent);
}

/** Leaves the terminal to ssh for as long as it has questions. */
async function logIn({ tty, live, signal }: Needs<'live' | 'tty'>, host: LiveHost): Promise<void> {
  const { name, target, reason } = host;
  await tty.lend(signal, async () => {
    process.stdout.write(`Logging in to ${name} (${printableLine(target)}): ${reason}\n`);
    process.stdout.write('Answer ssh or touch your key. Ctrl+C goes back.\n');
    await live.login(name).catch((error: unknown) => {
      process.stdout.write(`\n${messageOf(error)}\n`);
      throw error;
    });
  });
}

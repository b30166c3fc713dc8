import { once } from 'node:events';
import type { Fleet } from '../client/fleet';
import { LiveFleet } from '../client/live-fleet';
import { LiveConfig } from '../config/live-config';
import { parseAddress } from '../protocol/address';
import { printableLine } from '../protocol/text';
import { tuneV8 } from '../system/v8-settings';
import { ACTION_NAMES, actionsFor } from './actions';
import { resumeLostAgents } from './agent-actions';
import { markSeen, reportAbsence, watchAlerts, watchAttention } from './attention';
import { closeExitedSplits } from './beside';
import type { Ending, SessionOptions } from './context';
import { watchBroker, watchOnlyAgent, watchProcess } from './endings';
import { Router } from './input/router';
import { readArrangement } from './layout/arrangement';
import { rememberLayout } from './layout/saving';
import { Painter } from './render/painter';
import { Scope } from './scope';
import { Session } from './session';
import { Settings } from './settings';
import { Tty } from './tty/tty';

/** Shows the agents until the person detaches. Gives a last line to print, or throws why it ended. */
export async function runSession(
  fleet: Fleet,
  addresses: string[],
  options: SessionOptions,
): Promise<string | undefined> {
  const config = new LiveConfig(fleet.home, ACTION_NAMES);
  const settings = new Settings(config, (commands) => actionsFor(options, commands));
  const scope = new Scope([...addresses]);
  const onlyHost = options.bare ? parseAddress(addresses.join()).host : undefined;
  const live = new LiveFleet(fleet, { onlyHost, view: options.view });
  try {
    const [stored] = await Promise.all([
      scope.isEverything ? fleet.local.call('getLayout', {}) : undefined,
      once(live, 'change'),
    ]);
    // A bare pane's box has just answered, and its first keys should not be dropped.
    while (onlyHost && live.host(onlyHost)?.state === 'connecting') await once(live, 'change');
    const saved = readArrangement(stored?.layout);
    const session = new Session(options, new Tty(), live, settings, scope, saved);
    if (options.bare) watchOnlyAgent(session, addresses.join());
    const ending = await show(session, saved.leftAt);
    if ('error' in ending) throw ending.error;
    return ending.farewell;
  } finally {
    await live.close();
    config.close();
  }
}

async function show(session: Session, leftAt: number | null): Promise<Ending> {
  const { tty, live, scope } = session;
  const ended = once(session.events, 'end') as Promise<[Ending]>;
  const painter = new Painter(session);
  const router = new Router(session, (point) => painter.clickAt(point));
  const save = scope.isEverything ? rememberLayout(session) : undefined;
  const leave = async () => {
    session.closeDialogs();
    const losses = await session.finish();
    await save?.();
    return losses;
  };
  try {
    watchProcess(session, leave);
    watchBroker(session);
    watchAttention(session);
    watchAlerts(session);
    markSeen(session);
    if (leftAt !== null) reportAbsence(session, leftAt);
    closeExitedSplits(session);
    if (!session.options.bare) resumeLostAgents(session);
    introduceTerminal(session);
    live.on('change', () => session.changed());
    session.settings.file.on('change', () => session.changed());
    tty.on('wiped', () => session.changed());
    tty.on('input', (events) => router.route(events));
    tty.enter();
    tuneV8();
    const advice = live.fleet.local.upgradeAdvice;
    if (advice) session.say(advice);
    return (await ended)[0];
  } finally {
    painter.close();
    session.panes.close();
    const [losses] = await Promise.all([leave(), tty.leave()]);
    for (const loss of losses) process.stdout.write(`${printableLine(loss)}\n`);
  }
}

/** Tells the broker about this terminal: its SSH agent now, and the rest when it says it. */
function introduceTerminal(session: Session): void {
  const { tty, live, settings, signal, options } = session;
  const { local } = live.fleet;
  const sshAuthSock = process.env.SSH_AUTH_SOCK;
  if (sshAuthSock && !options.view)
    session.attempt(local.call('attach', { sshAuthSock }, { signal }));
  tty.on('facts', (facts) => {
    if (facts.colours) settings.setBackground(facts.colours.background);
    session.attempt(local.call('attach', facts, { signal }));
    live.introduce(facts);
  });
}

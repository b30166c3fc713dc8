import { AgentsError } from '../../protocol/errors';
import type { MessageStatus } from '../../protocol/message';
import { isWaiting } from '../../protocol/message-text';
import type { Request, Response } from '../../protocol/routes';
import type { Broker } from '../broker';

/** A hold that should have passed by itself, and has not in this long, is a hold like any other. */
const PASSING_MS = 4000;

export function noSuchMessage(id: string): AgentsError {
  return new AgentsError('not_found', `there is no message ${id}`, 'See "agents inbox".');
}

/** A message's state and reason as of now, and whether it is about to move on. */
export function progressOf({ mailbox, registry }: Broker, id: string) {
  const stored = mailbox.statusOf(id);
  if (!stored) throw noSuchMessage(id);
  const message = mailbox.find(id);
  const agent = message && registry.find({ id: message.agentId });
  const courier = agent?.courier;
  const absent = { reason: 'its agent cannot be reached', passing: false };
  const hold = message?.state === 'held' ? (courier?.holdOf(message) ?? absent) : undefined;
  const status: MessageStatus = { id, state: stored.state, reason: hold?.reason ?? stored.reason };
  const stranded = hold !== undefined && agent !== undefined && !agent.source && !agent.removing;
  return { status, passing: hold?.passing ?? true, stranded, courier };
}

export async function follow(
  broker: Broker,
  { id, until, timeoutMs }: Request<'follow'>,
  signal: AbortSignal,
): Promise<Response<'follow'>> {
  const { mailbox } = broker;
  const { courier } = progressOf(broker, id);
  let head = courier?.queue[0];
  await new Promise<void>((resolve) => {
    const finish = () => {
      clearTimeout(timeout);
      clearTimeout(stalled);
      mailbox.off('change', check);
      courier?.off('change', check);
      signal.removeEventListener('abort', finish);
      resolve();
    };
    const check = () => {
      const { status, passing, stranded } = progressOf(broker, id);
      const isReached = until === 'held' ? !passing : until === 'stranded' && stranded;
      if (!isWaiting(status.state) || isReached) return finish();
      if (head !== courier?.queue[0]) stalled?.refresh();
      head = courier?.queue[0];
    };
    const timeout = setTimeout(finish, timeoutMs);
    const stalled = until === 'held' ? setTimeout(finish, PASSING_MS) : undefined;
    mailbox.on('change', check);
    courier?.on('change', check);
    signal.addEventListener('abort', finish);
    check();
  });
  const { status, stranded } = progressOf(broker, id);
  if (!isWaiting(status.state)) await mailbox.stored(id);
  return { ...status, stranded };
}

import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { codeOf } from '../protocol/errors';

/** A server that is dying resets the connections that it had yet to accept. */
const NOBODY_LISTENS = ['ENOENT', 'ECONNREFUSED', 'ENOTDIR', 'ECONNRESET'];

export function meansNobodyListens(error: unknown): boolean {
  return NOBODY_LISTENS.includes(codeOf(error) ?? '');
}

export async function connectTo(path: string, signal?: AbortSignal): Promise<Socket> {
  const socket = connect(path);
  try {
    await once(socket, 'connect', { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

export async function isListening(path: string): Promise<boolean> {
  try {
    (await connectTo(path)).destroy();
    return true;
  } catch (error) {
    if (meansNobodyListens(error)) return false;
    throw error;
  }
}

// Sends a person's files to an agent's host.
import { randomUUID } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { AgentsError, codeOf, messageOf } from '../protocol/errors';
import { KIB, MAX_ATTACHMENT_BYTES, MIB } from '../protocol/limits';
import type { Located } from './fleet';

/** In base64, the largest fits in one request. */
const PIECE_BYTES = { least: 2 * KIB, most: 512 * KIB };
/** A key waits behind one piece at most, so pieces are sized to be on the link for about this long. */
const PIECE_MS = 40;

export interface Attachment {
  name: string;
  bytes: Buffer;
}

export interface UploadOptions {
  signal?: AbortSignal;
  progress?: (percent: number) => void;
}

export async function readAttachment(path: string): Promise<Attachment> {
  const unreadable = (error: unknown) => {
    const cause = codeOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error);
    throw new AgentsError('failed', `cannot attach ${path}: ${cause}`);
  };
  const stats = await stat(path).catch(unreadable);
  if (!stats.isFile()) unreadable(stats.isDirectory() ? 'it is a folder' : 'it is not a file');
  if (stats.size > MAX_ATTACHMENT_BYTES)
    throw new AgentsError(
      'too_large',
      `cannot attach ${path}: it is over the limit of ${MAX_ATTACHMENT_BYTES / MIB} MiB`,
    );
  return { name: basename(path), bytes: await readFile(path).catch(unreadable) };
}

/** Gives the path that the file has on the agent's host. */
export async function upload(
  { broker, agent }: Located,
  { name, bytes }: Attachment,
  { signal, progress }: UploadOptions = {},
): Promise<string> {
  const file = { agent, id: randomUUID(), name, size: bytes.length };
  let length = PIECE_BYTES.least;
  let roundTripMs = Infinity;
  for (let offset = 0; ;) {
    const piece = bytes.subarray(offset, offset + length);
    const startedAt = performance.now();
    const request = { ...file, offset, base64: piece.toString('base64') };
    const { path } = await broker.call('storeAttachment', request, { signal });
    if (path !== null) return path;
    offset += piece.length;
    if (offset === bytes.length)
      throw new AgentsError('protocol', `${broker.transport.label} did not store ${name}`);
    progress?.(Math.floor((100 * offset) / bytes.length));
    const tookMs = performance.now() - startedAt;
    roundTripMs = Math.min(roundTripMs, tookMs);
    const factor = Math.min(2, Math.max(0.5, PIECE_MS / (tookMs - roundTripMs)));
    length = Math.min(PIECE_BYTES.most, Math.max(PIECE_BYTES.least, Math.floor(length * factor)));
  }
}

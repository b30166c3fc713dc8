import { existsSync, readdirSync } from 'node:fs';
import { appendFile, mkdir, rename, rm, stat, truncate } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { AgentsError, messageOf } from '../protocol/errors';
import type { Request } from '../protocol/routes';
import { KeyedQueue } from '../system/serial-queue';
import { logged } from './log';

/** At four bytes each, these fit in any file system's name. */
const MAX_STEM_CHARACTERS = 45;
const MAX_EXTENSION_CHARACTERS = 12;
const UNFINISHED = '.part';

type Piece = Omit<Request<'storeAttachment'>, 'agent'>;

/** The files that have been sent to agents: `AGENT_ID/FILE_ID/NAME`, for as long as the agent lasts. */
export class Attachments {
  private readonly changes = new KeyedQueue();

  constructor(private readonly folder: string) {}

  /** For the start of the broker: removes what a crash has left of agents that are no more. */
  keepOnly(agentIds: Set<string>): void {
    for (const id of existsSync(this.folder) ? readdirSync(this.folder) : [])
      if (!agentIds.has(id)) this.remove(id).catch(logged('removing attachments'));
  }

  /** Gives the file's path with its last piece. Until then nothing is at that path. */
  store(agentId: string, { id, name, size, offset, base64 }: Piece): Promise<string | null> {
    const folder = join(this.folder, agentId, id);
    const [unfinished, path] = [join(folder, UNFINISHED), join(folder, plainName(name))];
    const bytes = Buffer.from(base64, 'base64');
    return this.changes.run(agentId, async () => {
      if (existsSync(path)) return path;
      const have = existsSync(unfinished) ? (await stat(unfinished)).size : 0;
      if (offset > have || offset + bytes.length > size)
        throw new AgentsError('bad_request', `a piece of ${name} does not fit those before it`);
      try {
        await mkdir(folder, { recursive: true, mode: 0o700 });
        if (have > offset) await truncate(unfinished, offset);
        await appendFile(unfinished, bytes, { mode: 0o600 });
        if (offset + bytes.length < size) return null;
        await rename(unfinished, path);
        return path;
      } catch (error) {
        await rm(folder, { recursive: true, force: true }).catch(() => {});
        throw new AgentsError('storage', `cannot store ${name}: ${messageOf(error)}`);
      }
    });
  }

  remove(agentId: string): Promise<void> {
    return this.changes.run(agentId, () =>
      rm(join(this.folder, agentId), { recursive: true, force: true }),
    );
  }

  /** Resolves when no file of this agent is being written or removed. */
  settledFor(agentId: string): Promise<void> {
    return this.changes.settledFor(agentId);
  }
}

/** The path goes into prose, where a space or a quote would leave its end in doubt. */
function plainName(name: string): string {
  const plain = name.normalize().replace(/[^\p{L}\p{M}\p{N}._+-]/gu, '_');
  const extension = extname(plain);
  const start = (text: string, length: number) => [...text].slice(0, length).join('');
  const stem = start(plain.slice(0, plain.length - extension.length), MAX_STEM_CHARACTERS);
  const whole = stem + start(extension, MAX_EXTENSION_CHARACTERS);
  return ['', '.', '..', UNFINISHED].includes(whole) ? `_${whole}` : whole;
}

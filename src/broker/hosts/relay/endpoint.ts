import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { AgentsError, codeOf } from '../../../protocol/errors';
import type { RelayHost } from '../../../protocol/host';

const FILE = 'connection.json';
/** Where a project folder holds Relay's state. */
const PROJECT_STATE = join('.agentworkforce', 'relay');
/** What a header can carry. Node's own complaint about anything else would not name the key as the cause. */
const KEY_PATTERN = /^[ -~]+$/;

const ConnectionFile = z.object({ url: z.string(), api_key: z.string(), pid: z.int().optional() });

export interface Endpoint {
  url: URL;
  key: string;
  /** The broker's own, if a file on this machine names it. */
  pid?: number;
}

/** Reads the file each time, since a restarted broker has a new port and key. */
export async function findEndpoint({ target, key }: RelayHost): Promise<Endpoint> {
  if (!target.startsWith('/')) {
    const url = checkUrl(target, 'the URL');
    if (key?.trim()) return { url, key: checkKey(key, 'RELAY_BROKER_API_KEY') };
    throw new AgentsError(
      'usage',
      'a Relay URL needs its key in RELAY_BROKER_API_KEY',
      "Set it, or give Relay's state folder in place of the URL.",
    );
  }
  for (const file of [join(target, FILE), join(target, PROJECT_STATE, FILE)]) {
    const found = await readConnection(file);
    if (!found) continue;
    return {
      url: checkUrl(found.url, `the URL in ${file}`),
      key: checkKey(found.api_key, `the key in ${file}`),
      pid: found.pid,
    };
  }
  throw new AgentsError(
    'unreachable',
    `no Relay broker is running in ${target}: it has no ${FILE}`,
    'Start Relay, and give its state folder or the project folder that holds it.',
  );
}

/** A parser's message would quote the file, and with it the key. */
async function readConnection(file: string) {
  try {
    return ConnectionFile.parse(JSON.parse(new TextDecoder().decode(await readFile(file))));
  } catch (error) {
    const code = codeOf(error);
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    const cause = code ? `cannot be read (${code})` : 'is not JSON with a "url" and an "api_key"';
    throw new AgentsError('failed', `${file} ${cause}`);
  }
}

/** The URL is stored and listed, so it may not carry a secret. */
function checkUrl(text: string, what: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new AgentsError('usage', `${what} is not an http or https URL`);
  if (url.username || url.password || url.search || url.hash)
    throw new AgentsError('usage', `${what} may not hold a user, a password or a query`);
  return url;
}

function checkKey(key: string, what: string): string {
  if (KEY_PATTERN.test(key.trim())) return key.trim();
  throw new AgentsError('usage', `${what} is not one line of ASCII text`);
}

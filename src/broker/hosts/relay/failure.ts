import * as z from 'zod';
import { AgentsError, type ErrorCode } from '../../../protocol/errors';
import { printableLine } from '../../../protocol/text';

/** A proxy in front of Relay may answer with a whole page. */
const MAX_DETAIL_LENGTH = 200;

const Detail = z.object({ code: z.string().optional(), message: z.string().optional() });
/** Three of Relay's four shapes. The fourth is plain text. */
const ErrorBody = Detail.extend({ error: z.union([Detail, z.string()]).optional() });

const CODES: Record<number, ErrorCode> = {
  404: 'not_found',
  405: 'unsupported',
  409: 'unsupported',
  413: 'too_large',
  503: 'unreachable',
  504: 'timeout',
};

export const labelOf = (host: string) => `the Relay broker ${host}`;

function detailOf(body: string): string {
  try {
    const { error, ...outer } = ErrorBody.parse(JSON.parse(body));
    if (typeof error === 'string') return error;
    const { message, code } = error ?? outer;
    return message ?? code ?? '';
  } catch {
    return body;
  }
}

/** One line for any reply that is not a success. The key is taken out, should it be quoted. */
export function failureOf(host: string, status: number, body: string, key: string): AgentsError {
  const label = labelOf(host);
  if (status === 401 || status === 403) {
    return new AgentsError(
      'failed',
      `${label} does not accept the key`,
      "Add the host by Relay's state folder, or with the right key in RELAY_BROKER_API_KEY.",
    );
  }
  if (status === 503 && !body.startsWith('{'))
    return new AgentsError('unreachable', `${label} is still starting`, 'Try again in a moment.');
  const detail = printableLine(detailOf(body)).replaceAll(key, '[key]').trim();
  return new AgentsError(
    CODES[status] ?? 'failed',
    `${label} says: ${detail.slice(0, MAX_DETAIL_LENGTH) || `the request failed (HTTP ${status})`}`,
  );
}

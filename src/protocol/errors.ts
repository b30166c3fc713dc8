/** Every error code, with the HTTP status that carries it. */
export const ERROR_STATUS = {
  usage: 400,
  bad_request: 400,
  not_found: 404,
  conflict: 409,
  not_running: 409,
  too_large: 413,
  unsupported: 422,
  failed: 422,
  protocol: 426,
  limit: 429,
  internal: 500,
  unreachable: 503,
  timeout: 504,
  storage: 507,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

/** A failure meant for people: `message` is one line with the cause, `hint` says what to do. */
export class AgentsError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

/** The request may or may not have been carried out. */
export class ConnectionLost extends AgentsError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error or of one of ours, such as `ENOENT` or `not_found`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

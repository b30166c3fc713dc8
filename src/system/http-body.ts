import type { ClientRequest } from 'node:http';

/**
 * In place of `request.end(body)`, which follows a body larger than the socket's buffer with a write of no
 * bytes. If the peer has answered and closed by then, that fails with EPIPE, and the answer is lost.
 */
export function sendBody(request: ClientRequest, body: Buffer): void {
  request.setHeader('content-length', body.length).write(body, () => request.end());
}

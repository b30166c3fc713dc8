let offset = 0;

/**
 * Milliseconds since the epoch, so that two processes can share a deadline. It follows the wall
 * clock forward, as after a sleep, but never back, which would make every deadline that much later.
 */
export function now(): number {
  const elapsed = performance.now();
  offset = Math.max(offset, Date.now() - elapsed);
  return elapsed + offset;
}

/** What the output stream has shown that the screen no longer does. */
export class StreamFacts {
  /** Whether the program has written anything. */
  started = false;

  /** Call after each write to the screen. */
  wrote(): void {
    this.started = true;
  }
}

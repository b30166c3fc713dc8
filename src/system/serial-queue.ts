type Task<T> = () => T | Promise<T>;

/** Runs tasks one after another. A task that fails rejects only its own caller. */
export class SerialQueue {
  /** Resolves when the tasks that are queued now have ended. It never rejects. */
  settled: Promise<unknown> = Promise.resolve();

  run<T>(task: Task<T>): Promise<T> {
    const result = this.settled.then(task);
    this.settled = result.catch(() => {});
    return result;
  }
}

/** A serial queue for each key, kept only while it has tasks. */
export class KeyedQueue {
  private readonly last = new Map<string, Promise<void>>();

  run<T>(key: string, task: Task<T>): Promise<T> {
    const result = this.settledFor(key).then(task);
    const forget = () => void (this.last.get(key) === done && this.last.delete(key));
    const done: Promise<void> = result.then(forget, forget);
    this.last.set(key, done);
    return result;
  }

  /** Resolves when the tasks that are queued now for this key have ended. */
  settledFor(key: string): Promise<void> {
    return this.last.get(key) ?? Promise.resolve();
  }

  /** Resolves when no key has a task. */
  async settled(): Promise<void> {
    while (this.last.size > 0) await Promise.all(this.last.values());
  }
}

/**
 * Runs of the task never overlap. A call is answered by a run that starts after it, which all the
 * calls that were made meanwhile share.
 */
export function oneAtATime(task: () => Promise<void>): () => Promise<void> {
  const queue = new SerialQueue();
  let next: Promise<void> | undefined;
  return () =>
    (next ??= queue.run(() => {
      next = undefined;
      return task();
    }));
}

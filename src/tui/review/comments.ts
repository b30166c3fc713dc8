import { createHash, randomUUID } from 'node:crypto';
import type { Located } from '../../client/fleet';
import { type Sent, sendTo } from '../../client/send-message';
import { type Comment, QUOTED } from '../../protocol/routes/comments';
import { revealed } from '../../protocol/text';
import { SerialQueue } from '../../system/serial-queue';
import { type Line, nearest, numberOf, type Patch } from './patch';

export const COMMENTS_OPENING = 'Please address these comments on your changes.';

const quoted = ({ sign, text }: Line) => (sign + text).slice(0, QUOTED.length);

/** A comment without its text, on some lines of a file or, with none, on all of it. */
export function commentOn(path: string, lines: Line[]): Comment {
  const kept = lines.filter(({ sign }) => sign !== '-');
  const numbers = (kept.length ? kept : lines).map(numberOf);
  const [from, to] = [numbers[0] ?? 0, numbers.at(-1) ?? 0];
  const code = lines.slice(0, QUOTED.lines).map(quoted);
  return { id: randomUUID(), path, from, to, count: lines.length, code, text: '' };
}

/** The index of a comment's first line, wherever its code now is. An added line may have become context. */
export function findComment({ lines }: Patch, { code, from }: Comment): number | undefined {
  const same = (line: Line | undefined, was: string) =>
    line !== undefined && quoted(line).replace(/^\+/, ' ') === was.replace(/^\+/, ' ');
  const fits = (index: number) => code.every((was, at) => same(lines[index + at], was));
  return code.length ? nearest(lines, from, fits) : undefined;
}

/** Such as `src/a.ts:12-14`. */
export function placeOf({ path, from, to, code }: Comment): string {
  const removed = code.length > 0 && code.every((line) => line.startsWith('-'));
  const lines = from === to ? `:${from}` : `:${from}-${to}`;
  return `${revealed(path)}${code.length ? lines : ''}${removed ? ' (removed)' : ''}`;
}

export function messageOfComments(comments: Comment[]): string {
  const parts = comments
    .toSorted((a, b) => a.path.localeCompare(b.path) || a.from - b.from)
    .map((comment, at) => {
      const { code, count, text } = comment;
      const more = count > code.length ? [`(and ${count - code.length} more lines)`] : [];
      const quote = [...code, ...more].map((line) => `> ${line}`);
      return [`${at + 1}. ${placeOf(comment)}`, ...quote, text].join('\n');
    });
  return [COMMENTS_OPENING, ...parts].join('\n\n');
}

/** An agent's unsent comments. Its broker keeps them, so they outlast the review and the TUI. */
export class Comments {
  all: Comment[] = [];
  private readonly queue = new SerialQueue();
  private waiting = 0;

  constructor(private readonly locate: () => Located) {}

  load(): Promise<void> {
    return this.store({});
  }

  /** It shows at once, and goes again if it cannot be stored. */
  async put(comment: Comment): Promise<void> {
    const replaced = this.all.filter(({ id }) => id === comment.id);
    this.all = [...this.all.filter(({ id }) => id !== comment.id), comment];
    await this.store({ put: comment }).catch((error: unknown) => {
      this.all = [...this.all.filter(({ id }) => id !== comment.id), ...replaced];
      throw error;
    });
  }

  remove(ids: string[]): Promise<void> {
    this.all = this.all.filter(({ id }) => !ids.includes(id));
    return this.store({ remove: ids });
  }

  /** As one message, with the line numbers that their code has in `patches`, if it is there. */
  async send(patches: Patch[], signal: AbortSignal): Promise<Sent & { count: number }> {
    const comments = this.all.map((comment) => {
      const patch = patches.find(({ file }) => file.path === comment.path);
      const at = patch && findComment(patch, comment);
      if (!patch || at === undefined) return comment;
      const { from, to } = commentOn(comment.path, patch.lines.slice(at, at + comment.count));
      return { ...comment, from, to };
    });
    // The same comments make the same id, so a second try after a lost answer sends nothing more.
    const words = comments.map(({ id, text }) => id + text).sort();
    const id = createHash('sha256').update(words.join()).digest('hex').slice(0, 12);
    const options = { id, agentsOnly: true, signal };
    const sent = await sendTo(this.locate(), messageOfComments(comments), options);
    const unchanged = this.all.filter(({ id, text }) => words.includes(id + text));
    await this.remove(unchanged.map(({ id }) => id));
    return { ...sent, count: comments.length };
  }

  private async store(change: { put?: Comment; remove?: string[] }): Promise<void> {
    const { broker, agent } = this.locate();
    this.waiting++;
    try {
      const stored = await this.queue.run(() => broker.call('comments', { agent, ...change }));
      // An earlier answer lacks what has been changed since.
      if (this.waiting === 1) this.all = stored;
    } finally {
      this.waiting--;
    }
  }
}

import type { AgentInfo } from '../../protocol/agent';
import { TextField } from './text-field';

/** The drafts that were used longest ago go first. */
const MAX_DRAFTS = 1000;
const UNSENT = 'unsent';

/** What the person has typed into dialogs and not yet used. It is there when they come back. */
export class Drafts {
  private readonly fields = new Map<string, TextField>();

  field(key: string): TextField {
    const field = this.fields.get(key) ?? new TextField();
    this.fields.delete(key);
    this.fields.set(key, field);
    for (const oldest of [...this.fields.keys()].slice(0, -MAX_DRAFTS)) this.fields.delete(oldest);
    return field;
  }

  has(key: string): boolean {
    return this.fields.has(key);
  }

  text(key: string): string {
    return this.fields.get(key)?.value ?? '';
  }

  /** Each agent has its own, so that words for one are not sent to another. */
  message({ id }: Pick<AgentInfo, 'id'>): TextField {
    return this.field(`message ${id}`);
  }

  /** Keeps a message that could not be sent, for whoever is written to next. */
  keepUnsent(text: string): void {
    const field = this.field(UNSENT);
    field.value = field.value ? `${field.value}\n${text}` : text;
  }

  /** An agent's draft. If it has none, it takes over one that has no recipient any more. */
  messageFor(agent: AgentInfo, agents: AgentInfo[]): TextField {
    const own = this.message(agent);
    const isOrphan = (key: string) =>
      key === UNSENT ||
      (key.startsWith('message ') && !agents.some(({ id }) => key === `message ${id}`));
    const [, orphan] =
      [...this.fields].findLast(([key, { value }]) => value && isOrphan(key)) ?? [];
    if (orphan && !own.value) own.value = orphan.take();
    return own;
  }

  /** Oldest first. */
  get texts(): [key: string, text: string][] {
    return [...this.fields].flatMap(([key, { value }]) => (value ? [[key, value]] : []));
  }
}

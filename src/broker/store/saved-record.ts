import type { AgentState } from '../../agent/state';
import { rememberedOf } from '../../agent/summary';
import type { AgentRecord } from '../agent-record';
import { logged } from '../log';

/** An instance's record, kept in step with the part of its state that has to outlive it. */
export class SavedRecord {
  /** Settles when the latest change that came of the state is stored. */
  saving = Promise.resolve();
  private followed?: AgentState;

  constructor(
    public current: AgentRecord,
    private readonly save: (record: AgentRecord) => Promise<void>,
  ) {}

  /** Changes the record, and leaves the storing to the next save. */
  note(changes: Partial<AgentRecord>): void {
    this.current = { ...this.current, ...changes };
  }

  /** Changes the record at once, and resolves when it is stored. */
  update(changes: Partial<AgentRecord>): Promise<void> {
    this.note(changes);
    return this.save(this.current);
  }

  /** The same for changes that may be none, and that nobody can take back. */
  remember(changes: Partial<AgentRecord>): void {
    const isStored = ([field, value]: [string, unknown]) => {
      const stored = this.current[field as keyof AgentRecord];
      return value === stored || JSON.stringify(value) === JSON.stringify(stored);
    };
    if (Object.entries(changes).every(isStored)) return;
    this.saving = this.update(changes);
    this.saving.catch(logged('saving an agent'));
  }

  /** Call it after each step. */
  follow(state: AgentState): void {
    const { followed } = this;
    const isSame =
      state.turns.ledger === followed?.turns.ledger &&
      state.turns.unseen === followed.turns.unseen &&
      state.process === followed.process &&
      state.launch.lastAgent === followed.launch.lastAgent;
    if (isSame) return;
    this.followed = state;
    const { conversation, usage, ...rest } = rememberedOf(state);
    const moved = conversation && conversation.id !== followed?.turns.ledger.conversation;
    // It changes with every response.
    this.note({ usage });
    this.remember({ ...rest, ...(moved && { conversation }) });
  }
}

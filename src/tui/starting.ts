// Starting an agent from the TUI, and what becomes of the keys that are typed meanwhile.
import { type SpawnOptions, spawnAgent } from '../client/spawn-agent';
import type { AgentInfo } from '../protocol/agent';
import { AgentsError, messageOf } from '../protocol/errors';
import { counted } from '../protocol/text';
import { waitUntil } from '../system/wait';
import { type Key, textOf } from '../terminal/input/events';
import type { Needs } from './context';
import type { Dialog } from './dialogs/dialog';
import { pasteText } from './panes/copying';

/** A broker announces a new agent about when it answers the spawn. */
const ANNOUNCED_MS = 5000;
/** Far more than anybody types while a worktree is made. */
const MAX_TYPED_AHEAD = 10_000;

export type Starter = Needs<'live' | 'tabs' | 'board' | 'panes' | 'scope' | 'welcome'>;

/** Keys and pastes that came after the person asked for an agent, and before it had a pane. */
export class TypedAhead {
  readonly inputs: (Key | string)[] = [];
  /** It goes on counting past the cap. */
  count = 0;

  add(input: Key | string): void {
    // An impatient second Enter was meant for the dialog.
    if (!this.count && typeof input !== 'string' && input.name === 'Enter') return;
    if (++this.count <= MAX_TYPED_AHEAD) this.inputs.push(input);
  }

  get loss(): string {
    return `${counted(this.count, 'key')} typed meanwhile did not reach it`;
  }
}

interface Start {
  address: string;
  options: SpawnOptions;
  /** The dialog that asked. It has the keys until the pane takes over. */
  asker: Dialog;
  typed: TypedAhead;
  /** What was typed ahead goes to it even if it is no shell. */
  takesKeys?: boolean;
}

/**
 * Starts an agent, and closes the dialog that asked for it once it has a pane. It gets the focus
 * only if that dialog was still open: by now the person may be typing somewhere else.
 */
export async function startAgent(ui: Starter, start: Start): Promise<void> {
  const { live, panes, scope, signal } = ui;
  const { address, options, asker, typed } = start;
  const agent = await spawnAgent(live.fleet, address, options).catch((error: unknown) => {
    throw typed.count ? new AgentsError('failed', `${messageOf(error)}; ${typed.loss}`) : error;
  });
  scope.add(agent);
  panes.attached.attach(agent);
  const announced = () => live.agents.find(({ id }) => id === agent.id);
  await waitUntil(announced, { on: [[live, 'change']], withinMs: ANNOUNCED_MS, signal });
  ui.changed();
  const awaited = asker === (ui.dialog ?? ui.welcome);
  if (awaited) {
    ui.closeDialog();
    ui.tabs.goTo(agent.id);
    if (ui.tabs.isSplit(agent)) ui.board.makeRoomForSplit();
    ui.changed();
  }

  // A coding agent may open with a dialog that the person has not seen, which any key could answer.
  const takesKeys = awaited && (start.takesKeys || (agent.kind === 'shell' && !options.prompt));
  const pane = panes.of(agent);
  if (takesKeys && pane?.input && typed.count === typed.inputs.length) {
    for (const input of typed.inputs) {
      if (typeof input === 'string') pasteText(pane, input);
      else pane.send(input);
    }
  } else if (typed.count) keepAsDraft(ui, agent, typed);
  else if (ui.board.focused?.id !== agent.id) ui.say(`started ${address}`, 'good');
}

function keepAsDraft(ui: Starter, agent: AgentInfo, typed: TypedAhead): void {
  const draft = ui.drafts.message(agent);
  for (const input of typed.inputs) {
    if (typeof input === 'string') draft.insert(input);
    else if (input.name === 'Enter') draft.insert('\n');
    else if (input.name === 'BSpace' || textOf(input)) draft.key(input);
  }
  const kept = draft.value ? `; ${ui.settings.keymap.label('message')} has the text` : '';
  ui.say(`started ${agent.name}; ${typed.loss}${kept}`, 'warning');
}

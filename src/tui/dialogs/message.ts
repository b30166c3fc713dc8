import { followMessage, postMessage } from '../../client/send-message';
import { BUILT_IN_KINDS } from '../../kinds';
import { formatAddress } from '../../protocol/address';
import type { AgentInfo, Size } from '../../protocol/agent';
import { messageOf } from '../../protocol/errors';
import type { MessageStatus } from '../../protocol/message';
import { messageText } from '../../protocol/message-text';
import type { Key } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { type Span, column, widthOf } from '../chrome/line';
import { statusSpan } from '../chrome/status';
import type { Needs } from '../context';
import { clamp } from '../layout/rect';
import type { Dialog, DialogView } from './dialog';
import { EDITOR_KEY, editInEditor } from './editor';
import { Selection, listRows } from './list';
import { TextField, fieldRows } from './text-field';

const MOST_TEXT_ROWS = 8;
const MOST_LIST_ROWS = 12;
/** Below this width a recipient's kind gives way to its status. */
const ROOMY_COLS = 60;

/** Such as `/compact`, but not a path such as `/etc/hosts`. */
const SLASH_COMMAND = /^\/[\w:-]+(\s|$)/;

/** Prose would run as a command in a shell, and might in a program that we know nothing of. */
function takesProse({ kind, status }: AgentInfo): boolean {
  return (
    status !== 'exited' && BUILT_IN_KINDS.every(({ name, isAgent }) => isAgent || name !== kind)
  );
}

/** Writes one message to one, several or all agents. Each copy goes through its agent's gate. */
export class Message implements Dialog {
  readonly cols = 76;
  private readonly text: TextField;
  private readonly selection = new Selection<AgentInfo>();
  /** Each recipient as it was when it was chosen. */
  private chosen: AgentInfo[];
  private choosing = false;
  private problem?: string;

  constructor(
    private readonly ui: Needs<'live' | 'board' | 'tty'>,
    first: AgentInfo,
  ) {
    this.chosen = [first];
    this.text = ui.drafts.messageFor(first, ui.live.agents);
  }

  key(key: Key): void {
    const name = keyName(key);
    this.problem = undefined;
    if (name === 'Enter') this.send();
    else if (key.name === 'Tab') this.choosing = !this.choosing;
    else if (name === EDITOR_KEY) this.ui.attempt(editInEditor(this.ui, this.text));
    else if (this.choosing) this.choose(key, name);
    else if (!this.text.lineKey(key)) this.text.key(key);
  }

  paste(text: string): void {
    this.text.insert(text);
  }

  render(room: Size): DialogView {
    const { board, settings } = this.ui;
    const textRows = clamp(Math.floor(room.rows / 3), 1, MOST_TEXT_ROWS);
    const rows = clamp(room.rows - textRows - 1, 1, Math.min(board.agents.length, MOST_LIST_ROWS));
    const addresses = board.agents.map((agent) => widthOf([{ text: formatAddress(agent) }]));
    const nameCols = Math.min(Math.max(...addresses), Math.floor(room.cols / 2) - 2);
    const [only, ...more] = this.chosen.map(formatAddress);
    const keys: Record<string, string> = this.choosing
      ? { Enter: 'send', Space: 'pick', a: 'all agents', Tab: 'text' }
      : { Enter: 'send', Tab: 'recipients', 'Alt+Enter': 'new line', 'Ctrl+g': 'editor' };
    const heading: Span = this.problem
      ? { text: this.problem, tone: 'bad' }
      : { text: 'To', bold: this.choosing, tone: this.choosing ? 'accent' : 'quiet' };
    const isCommand = SLASH_COMMAND.test(this.text.value) && this.chosen.some(takesProse);
    const manner = isCommand ? 'goes as a command; a space before it makes it text' : '';
    const text = fieldRows(this.text, {
      width: room.cols,
      rows: textRows,
      active: !this.choosing,
      placeholder: 'It waits until the input line is free.',
    });
    const recipients = listRows(
      {
        items: board.agents,
        selection: this.selection,
        active: this.choosing,
        rows,
        row: (agent) => ({
          left: [
            { text: `[${this.isChosen(agent) ? 'x' : ' '}] ` },
            { text: column(formatAddress(agent), nameCols, settings.theme.glyphs.ellipsis) },
            { text: room.cols < ROOMY_COLS ? '' : `  ${agent.kind} `, tone: 'quiet' },
          ],
          right: [statusSpan(agent, settings.theme)],
        }),
        clicked: (agent) => this.toggle(agent),
        empty: 'there is no agent',
      },
      settings.theme,
    );
    return {
      title: `Message to ${more.length ? `${this.chosen.length} agents` : (only ?? 'nobody')}`,
      keys,
      rows: [
        ...text.map((row) => ({ ...row, click: () => (this.choosing = false) })),
        { left: [heading], right: [{ text: manner, tone: 'accent' }] },
        ...recipients,
      ],
    };
  }

  private isChosen({ id }: AgentInfo): boolean {
    return this.chosen.some((agent) => agent.id === id);
  }

  private choose(key: Key, name: string): void {
    const { agents } = this.ui.board;
    if (this.selection.key(key, agents)) return;
    const agent = this.selection.in(agents);
    if (name === 'a') this.chosen = agents.filter(takesProse);
    else if (name === 'Space' && agent) this.toggle(agent);
  }

  private toggle(agent: AgentInfo): void {
    this.chosen = this.isChosen(agent)
      ? this.chosen.filter(({ id }) => id !== agent.id)
      : [...this.chosen, agent];
  }

  private send(): void {
    try {
      const text = messageText(this.text.value);
      if (!this.chosen.length) return void (this.problem = 'pick at least one agent');
      this.ui.closeDialog();
      this.ui.attempt(this.deliver(text, SLASH_COMMAND.test(this.text.take())));
    } catch (error) {
      this.problem = messageOf(error);
    }
  }

  private async deliver(text: string, isCommand: boolean): Promise<void> {
    const { ui } = this;
    const lacking = new Set(this.chosen.map(formatAddress));
    const told = ui.ifLeft(() => {
      if (!lacking.size) return undefined;
      ui.drafts.keepUnsent(text);
      return `Your message to ${[...lacking].join(', ')} may not have arrived. See "agents inbox".`;
    });
    const outcomes = await Promise.all(
      this.chosen.map(async (agent) => {
        const name = formatAddress(agent);
        const sent = await this.sendTo(agent, text, isCommand, () => lacking.delete(name)).catch(
          (error: unknown) => ({ state: 'not sent', reason: messageOf(error) }),
        );
        return { name, state: sent.state, reason: sent.reason };
      }),
    );
    if (ui.signal.aborted) return;
    told();
    const states = [...new Set(outcomes.map(({ state }) => state))].sort().reverse();
    const summary = states.map((state) => {
      const alike = outcomes.filter((outcome) => outcome.state === state);
      const reason = alike.length === 1 || state === 'not sent' ? alike[0]?.reason : null;
      return `${state}: ${alike.map(({ name }) => name).join(', ')}${reason ? ` (${reason})` : ''}`;
    });
    if (states.includes('not sent')) ui.drafts.keepUnsent(text);
    ui.say(summary.join('; '), states.every((state) => state === 'delivered') ? 'good' : 'warning');
  }

  private async sendTo(
    agent: AgentInfo,
    text: string,
    isCommand: boolean,
    stored: () => void,
  ): Promise<MessageStatus> {
    const { live, signal } = this.ui;
    const located = { broker: live.brokerOf(agent), agent: { id: agent.id } };
    // A host that is down fails here, at once, with nothing sent.
    await located.broker.call('get', { agent: located.agent });
    // The agent may have left its pane to a shell while the person wrote.
    const manner = { agentsOnly: takesProse(agent), raw: isCommand || undefined };
    const posted = await postMessage(located, text, manner);
    stored();
    // From here on it is sent even if nobody stays to see it go.
    return followMessage(located, posted.id, { signal }).catch(() => posted);
  }
}

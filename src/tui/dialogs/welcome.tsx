import { LOCAL_HOST } from '../../protocol/address';
import type { Size } from '../../protocol/agent';
import type { Key } from '../../terminal/input/events';
import { startAgent } from '../agent-actions';
import { Line, tailOf } from '../chrome/line';
import type { Needs } from '../context';
import { freeName, programsOn, shortenHome } from '../programs';
import { type Dialog, DialogBox } from './dialog';
import { List, Selection } from './list';

/** What shows while there is no pane. */
export class Welcome implements Dialog {
  readonly cols = 56;
  private programs: { id: string }[] = [];
  private readonly selection = new Selection<{ id: string }>();
  private readonly found: Promise<unknown>;
  private starting = false;

  constructor(private readonly ui: Needs<'live' | 'board' | 'panes' | 'scope' | 'welcome'>) {
    this.found = programsOn(ui.live.fleet, LOCAL_HOST).then(
      (all) => (this.programs = all.map((id) => ({ id }))),
    );
    ui.attempt(this.found);
  }

  key(key: Key): void {
    const { ui } = this;
    if (this.selection.key(key, this.programs) || key.name !== 'Enter' || this.starting) return;
    if (ui.board.agents.length) return ui.board.showAll();
    this.starting = true;
    ui.attempt(this.start().finally(() => (this.starting = false)));
  }

  render(room: Size) {
    const { board, settings, scope } = this.ui;
    if (board.agents.length) {
      return (
        <DialogBox room={room} title="agents" keys={{ Enter: 'show them' }}>
          <Line width={room.cols} left={[{ text: 'Every pane is hidden or filtered out.' }]} />
        </DialogBox>
      );
    }
    const keys = {
      Enter: 'start',
      [settings.keymap.label('new')]: 'more',
      [settings.keymap.label('detach')]: 'leave',
    };
    const none = scope.isEverything ? 'No agents yet.' : 'The agents you named are not here.';
    const offer = 'Start one in ';
    const folder = tailOf(
      shortenHome(process.cwd()),
      room.cols - offer.length,
      settings.theme.glyphs.ellipsis,
    );
    return (
      <DialogBox room={room} title="agents" keys={keys}>
        <Line width={room.cols} left={[{ text: none }]} />
        <Line width={room.cols} left={[{ text: offer }, { text: folder, tone: 'accent' }]} />
        <Line width={room.cols} left={[]} />
        <List
          items={this.programs}
          selection={this.selection}
          room={{
            cols: room.cols,
            rows: Math.max(1, Math.min(this.programs.length, room.rows - 3)),
          }}
          row={({ id }) => ({ left: [{ text: id }] })}
          empty=""
        />
      </DialogBox>
    );
  }

  private async start(): Promise<void> {
    const { ui } = this;
    await this.found;
    const program = this.selection.in(this.programs)?.id;
    if (program)
      await startAgent(ui, freeName(program, ui.live.agents), { command: [program] }, this);
  }
}

import { LOCAL_HOST } from '../../protocol/address';
import type { Size } from '../../protocol/agent';
import { type Key, textOf } from '../../terminal/input/events';
import { type Row, tailOf } from '../chrome/line';
import { nameFor, programsOn, shortenHome } from '../programs';
import { type Starter, TypedAhead, startAgent } from '../starting';
import { type TmuxOffer, tmuxOffer } from '../tmux';
import type { Dialog, DialogView } from './dialog';
import { Selection, listRows } from './list';

/** What shows while there is no pane. */
export class Welcome implements Dialog {
  readonly cols = 56;
  private programs: { id: string }[] = [];
  private readonly selection = new Selection<{ id: string }>();
  private readonly found: Promise<unknown>;
  private typed?: TypedAhead;
  private tmux?: TmuxOffer;

  constructor(private readonly ui: Starter) {
    this.found = programsOn(ui.live.fleet, LOCAL_HOST).then(
      (all) => (this.programs = all.map((id) => ({ id }))),
    );
    ui.attempt(this.found);
    // With no tmux, or an older broker, there is nothing to offer and nothing to complain of.
    ui.attempt(
      tmuxOffer(ui).then(
        (offer) => (this.tmux = offer),
        () => {},
      ),
    );
  }

  key(key: Key): void {
    if (this.typed) return this.typed.add(key);
    if (this.tmux && textOf(key) === 't') return this.ui.attempt(this.tmux.accept());
    if (this.selection.key(key, this.programs) || key.name !== 'Enter') return;
    if (this.ui.board.agents.length) this.ui.board.showAll();
    else this.start();
  }

  paste(text: string): void {
    if (this.typed) this.typed.add(text);
    else this.ui.say('there is no pane to paste into', 'warning');
  }

  render(room: Size): DialogView {
    const { board, settings, scope } = this.ui;
    if (board.agents.length) {
      const rows = [{ left: [{ text: 'Every pane is hidden or filtered out.' }] }];
      return { title: 'agents', keys: { Enter: 'show them' }, rows };
    }
    const { tmux } = this;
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
    const list = listRows(
      {
        items: this.programs,
        selection: this.selection,
        rows: Math.max(1, Math.min(this.programs.length, room.rows - (tmux ? 5 : 3))),
        row: ({ id }) => ({ left: [{ text: id }] }),
        clicked: () => this.typed ?? this.start(),
        empty: '',
      },
      settings.theme,
    );
    const rows: Row[] = [
      { left: [{ text: none }] },
      { left: [{ text: offer }, { text: folder, tone: 'accent' }] },
      {},
      ...list,
    ];
    if (tmux)
      rows.push(
        {},
        {
          left: [{ text: 't ', tone: 'accent' }, { text: tmux.label }],
          click: () => this.ui.attempt(tmux.accept()),
        },
      );
    return { title: 'agents', keys, rows };
  }

  private start(): void {
    const { ui } = this;
    const typed = (this.typed = new TypedAhead());
    const started = this.found.then(async () => {
      const program = this.selection.in(this.programs)?.id;
      if (!program) return;
      const address = nameFor(program, ui.live.agents);
      await startAgent(ui, { address, options: { command: [program] }, asker: this, typed });
    });
    ui.attempt(started.finally(() => (this.typed = undefined)));
  }
}

import type { AgentInfo, Size } from '../../protocol/agent';
import { MAX_AGENTS } from '../../protocol/limits';
import { type Arrangement, type Filter, inOrder, passes } from './arrangement';
import { type Direction, type Rect, clamp, neighbour } from './rect';
import { type Cut, type Split, divide, moveCut, splitsAmong } from './splits';
import { LAYOUTS, type Shares, evenShares, moveSide, panesPerPage, tile } from './tiling';

/** Ids of agents that are not here are kept, since their host may return, but not without end. */
const MAX_REMEMBERED_IDS = 4 * MAX_AGENTS;

export interface Tile {
  agent: AgentInfo;
  /** Counted from 1 on each page. */
  number: number;
  rect: Rect;
  /** The splits of the place that it is in. */
  cuts: Cut[];
}

/** A split that leaves a pane smaller than this gets the whole area for as long as it has the focus. */
const CRAMPED: Size = { cols: 30, rows: 7 };

/** Which agent is where in one tab, and which has the focus. No I/O. */
export class Board {
  /** Every agent in the person's order, and those of them that have a place on some page. */
  agents: AgentInfo[] = [];
  shown: AgentInfo[] = [];
  /** The agents that have a place of their own in the layout. The rest are split from these. */
  private roots: AgentInfo[] = [];
  private allSplits: Split[] = [];
  private splits = splitsAmong([], () => false);
  private area: Rect = { x: 0, y: 0, cols: 0, rows: 0 };
  private place = 0;
  private previous: string | null = null;
  private choice?: AgentInfo;
  /** A zoom that the person did not ask for, and that ends when the focus leaves. */
  private enlarged?: { id: string; withSplits: boolean };

  constructor(readonly arrangement: Arrangement) {}

  /** Call after any change. If the focused agent has left, the one in its place takes over. */
  update(agents = this.agents, area = this.area, splits = this.allSplits): void {
    const { hidden, filter, focus } = this.arrangement;
    [this.area, this.allSplits] = [area, splits];
    this.agents = inOrder(agents, this.arrangement);
    // A status filter must not pull the pane from under someone who is typing in it.
    const shown = this.agents.filter(
      (agent) => !hidden.includes(agent.id) && (passes(agent, filter) || agent.id === focus),
    );
    const ids = new Set(shown.map(({ id }) => id));
    this.splits = splitsAmong(splits, (id) => ids.has(id));
    const { rootOf, standIn } = this.splits;
    this.roots = shown.filter(({ id }) => rootOf(id) === id);
    const split = shown.filter(({ id }) => rootOf(id) !== id);
    this.shown = this.roots.flatMap((root) => [
      root,
      ...split.filter(({ id }) => rootOf(id) === root.id),
    ]);

    const wanted = standIn(focus ?? '');
    const place = this.shown.findIndex(({ id }) => id === wanted);
    this.place = place < 0 ? clamp(this.place, 0, this.shown.length - 1) : place;
    this.arrangement.focus = this.focused?.id ?? null;
    const { enlarged, root } = this;
    const stays = enlarged?.withSplits
      ? enlarged.id === root?.id && split.some(({ id }) => rootOf(id) === enlarged.id)
      : enlarged?.id === this.focused?.id && this.focused?.status === 'blocked';
    if (!stays) this.enlarged = undefined;
  }

  get focused(): AgentInfo | undefined {
    return this.shown[this.place];
  }

  get page(): number {
    return Math.floor(this.rootPlace / this.perPage);
  }

  get pages(): number {
    return Math.max(1, Math.ceil(this.roots.length / this.perPage));
  }

  get zoomed(): boolean {
    return this.arrangement.zoomed || this.enlarged !== undefined;
  }

  get tiles(): Tile[] {
    const tiles = this.unzoomed;
    if (!this.zoomed) return tiles;
    if (this.arrangement.zoomed || !this.enlarged?.withSplits) {
      const own = tiles.filter(({ agent }) => agent === this.focused);
      return own.map((one) => ({ ...one, rect: this.area }));
    }
    const first = tiles.find(({ agent }) => this.splits.rootOf(agent.id) === this.root?.id);
    return this.tilesIn([[this.enlarged.id, this.area]], first?.number);
  }

  /** Zooms the focused pane until its question is answered, or the focus leaves it. */
  enlarge(): void {
    this.enlarged = this.focused && { id: this.focused.id, withSplits: false };
  }

  /** For a split that is new, and has the focus: both its parts are to be seen and usable. */
  makeRoomForSplit(): void {
    const { root, splits } = this;
    const parts = this.unzoomed.filter(({ agent }) => splits.rootOf(agent.id) === root?.id);
    const lacks =
      parts.length < 2 ||
      parts.some(({ rect }) => rect.cols < CRAMPED.cols || rect.rows < CRAMPED.rows);
    if (root && (lacks || this.zoomed)) this.enlarged = { id: root.id, withSplits: true };
    this.arrangement.zoomed = false;
  }

  /** For an agent that has come over from another tab with the focus. */
  keepFocus(id: string | null): void {
    this.arrangement.hidden = this.arrangement.hidden.filter((hidden) => hidden !== id);
    this.arrangement.focus = id;
  }

  /** Also brings back an agent that is hidden. */
  focus(id: string | null | undefined): void {
    if (!id || !this.agents.some((agent) => agent.id === id)) return;
    if (id !== this.arrangement.focus) this.previous = this.arrangement.focus;
    this.keepFocus(id);
    this.update();
    this.choice = this.focused;
  }

  /** The agent that the person has turned to since this was last asked. */
  takeChoice(): AgentInfo | undefined {
    const { choice } = this;
    this.choice = undefined;
    return choice;
  }

  focusNumber(number: number): void {
    this.focus(this.unzoomed[number - 1]?.agent.id);
  }

  focusToward(side: Direction): void {
    this.focus(this.beside(side)?.id);
  }

  focusNext(step: number): void {
    this.focus(this.shown.at((this.place + step) % this.shown.length)?.id);
  }

  focusPrevious(): void {
    this.focus(this.previous);
  }

  turnPage(step: number): void {
    if (this.pages === 1) return;
    this.focus(this.roots[((this.page + step + this.pages) % this.pages) * this.perPage]?.id);
  }

  toggleZoom(): void {
    this.arrangement.zoomed = !this.zoomed;
    this.enlarged = undefined;
  }

  nextLayout(): void {
    this.arrangement.layout = LAYOUTS[LAYOUTS.indexOf(this.arrangement.layout) + 1] ?? LAYOUTS[0];
    this.arrangement.zoomed = false;
    this.enlarged = undefined;
  }

  swapToward(side: Direction): void {
    this.swapWith(this.beside(side));
  }

  /** Moves the focused pane through the order, and so across pages. */
  move(step: number): void {
    this.swapWith(this.roots[this.rootPlace + step]);
  }

  promote(): void {
    this.swapWith(this.unzoomed[0]?.agent);
  }

  hide(): void {
    const { focus, hidden } = this.arrangement;
    if (focus) this.arrangement.hidden = [...hidden, focus].slice(-MAX_REMEMBERED_IDS);
  }

  showAll(): void {
    this.arrangement.hidden = [];
    this.arrangement.filter = null;
  }

  setFilter(filter: Filter | null): void {
    this.arrangement.filter = filter;
    if (this.focused && !passes(this.focused, filter)) this.arrangement.focus = null;
  }

  /** Moves a side of the numbered tile right or down. False if that side cannot move. */
  moveSide(number: number, side: Direction, cells: number): boolean {
    const moving = this.tiles.find((each) => each.number === number);
    if (!moving) return false;
    if (!this.arrangement.zoomed && moveCut(moving.cuts, moving.rect, side, cells)) return true;
    if (this.zoomed) return false;
    const { shape, shares } = this.sharing;
    const root = this.splits.rootOf(moving.agent.id);
    const move = { tile: this.onPage.findIndex(({ id }) => id === root), side, cells };
    const moved = moveSide(this.arrangement.layout, this.area, shares, move);
    if (moved) this.arrangement.shares[shape] = moved;
    return moved !== undefined;
  }

  /** As in tmux: the right or bottom side moves, or the opposite one at the edge of the screen. */
  resize(axis: keyof Size, cells: number): void {
    const number = this.tiles.find(({ agent }) => agent === this.focused)?.number ?? 0;
    const sides: Direction[] = axis === 'cols' ? ['right', 'left'] : ['down', 'up'];
    sides.some((side) => this.moveSide(number, side, cells));
  }

  evenOut(): void {
    this.arrangement.shares = {};
    for (const { split } of this.splits.present) split.share = 0.5;
  }

  /** The agent whose place the focused pane is in. */
  private get root(): AgentInfo | undefined {
    return this.roots[this.rootPlace];
  }

  private get rootPlace(): number {
    const root = this.splits.rootOf(this.focused?.id ?? '');
    return Math.max(
      0,
      this.roots.findIndex(({ id }) => id === root),
    );
  }

  private get perPage(): number {
    return panesPerPage(this.arrangement.layout, this.area);
  }

  private get onPage(): AgentInfo[] {
    return this.roots.slice(this.page * this.perPage, (this.page + 1) * this.perPage);
  }

  private get sharing(): { shape: string; shares: Shares } {
    const { layout, shares } = this.arrangement;
    const even = evenShares(layout, this.area, this.onPage.length);
    const shape = `${layout} ${even.tiles.map((band) => band.length).join(' ')}`;
    return { shape, shares: shares[shape] ?? even };
  }

  private get unzoomed(): Tile[] {
    const rects = tile(this.arrangement.layout, this.area, this.sharing.shares);
    return this.tilesIn(this.onPage.map(({ id }, index) => [id, rects[index] ?? this.area]));
  }

  private tilesIn(places: [root: string, rect: Rect][], number = 1): Tile[] {
    return places.flatMap(([root, whole]) => {
      const { rects, cuts } = divide(root, whole, this.splits, this.arrangement.focus);
      return [...rects].flatMap(([id, rect]) => {
        const agent = this.shown.find((each) => each.id === id);
        return agent ? [{ agent, number: number++, rect, cuts }] : [];
      });
    });
  }

  private beside(side: Direction): AgentInfo | undefined {
    const tiles = this.unzoomed;
    const from = tiles.find(({ agent }) => agent === this.focused);
    const rects = tiles.map(({ rect }) => rect);
    return from && tiles[neighbour(rects, from.rect, side) ?? -1]?.agent;
  }

  private swapWith(other: AgentInfo | undefined): void {
    const { order } = this.arrangement;
    const [focus, target] = [this.root?.id, other && this.splits.rootOf(other.id)];
    if (!target || !focus) return;
    const all = [...new Set([...order, ...this.agents.map(({ id }) => id)])];
    const swapped = all.map((id) => (id === focus ? target : id === target ? focus : id));
    this.arrangement.order = swapped.slice(-MAX_REMEMBERED_IDS);
  }
}

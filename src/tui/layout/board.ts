import type { AgentInfo, Size } from '../../protocol/agent';
import { MAX_AGENTS } from '../../protocol/limits';
import { type Arrangement, type Filter, inOrder, passes } from './arrangement';
import { type Direction, type Rect, clamp, neighbour } from './rect';
import { LAYOUTS, type Shares, evenShares, moveSide, panesPerPage, tile } from './tiling';

/** Ids of agents that are not here are kept, since their host may return, but not without end. */
const MAX_REMEMBERED_IDS = 4 * MAX_AGENTS;

export interface Tile {
  agent: AgentInfo;
  /** Counted from 1 on each page. */
  number: number;
  rect: Rect;
}

/** Which agent is where, and which has the focus. No I/O. */
export class Board {
  /** Every agent in the person's order, and those of them that have a place on some page. */
  agents: AgentInfo[] = [];
  shown: AgentInfo[] = [];
  private area: Rect = { x: 0, y: 0, cols: 0, rows: 0 };
  private place = 0;
  private choice?: AgentInfo;
  private previous: string | null = null;

  constructor(readonly arrangement: Arrangement) {}

  /** Call after any change. If the focused agent has left, the one in its place takes over. */
  update(agents = this.agents, area = this.area): void {
    const { hidden, filter, focus } = this.arrangement;
    this.area = area;
    this.agents = inOrder(agents, this.arrangement);
    // A status filter must not pull the pane from under someone who is typing in it.
    this.shown = this.agents.filter(
      (agent) => !hidden.includes(agent.id) && (passes(agent, filter) || agent.id === focus),
    );
    const place = this.shown.findIndex(({ id }) => id === focus);
    this.place = place < 0 ? clamp(this.place, 0, this.shown.length - 1) : place;
    this.arrangement.focus = this.focused?.id ?? null;
  }

  get focused(): AgentInfo | undefined {
    return this.shown[this.place];
  }

  get page(): number {
    return Math.floor(this.place / this.perPage);
  }

  get pages(): number {
    return Math.max(1, Math.ceil(this.shown.length / this.perPage));
  }

  get tiles(): Tile[] {
    const tiles = this.unzoomed;
    if (!this.arrangement.zoomed) return tiles;
    const rect = this.area;
    return tiles.filter(({ agent }) => agent === this.focused).map((one) => ({ ...one, rect }));
  }

  /** Also brings back an agent that is hidden. */
  focus(id: string | null | undefined): void {
    if (!id || !this.agents.some((agent) => agent.id === id)) return;
    if (id !== this.arrangement.focus) this.previous = this.arrangement.focus;
    this.arrangement.hidden = this.arrangement.hidden.filter((hidden) => hidden !== id);
    this.arrangement.focus = id;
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
    this.focus(this.shown[((this.page + step + this.pages) % this.pages) * this.perPage]?.id);
  }

  toggleZoom(): void {
    this.arrangement.zoomed = !this.arrangement.zoomed;
  }

  nextLayout(): void {
    this.arrangement.layout = LAYOUTS[LAYOUTS.indexOf(this.arrangement.layout) + 1] ?? LAYOUTS[0];
    this.arrangement.zoomed = false;
  }

  swapToward(side: Direction): void {
    this.swapWith(this.beside(side));
  }

  /** Moves the focused pane through the order, and so across pages. */
  move(step: number): void {
    this.swapWith(this.shown[this.place + step]);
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
    if (this.arrangement.zoomed) return false;
    const { shape, shares } = this.sharing;
    const move = { tile: number - 1, side, cells };
    const moved = moveSide(this.arrangement.layout, this.area, shares, move);
    if (moved) this.arrangement.shares[shape] = moved;
    return moved !== undefined;
  }

  /** As in tmux: the right or bottom side moves, or the opposite one at the edge of the screen. */
  resize(axis: keyof Size, cells: number): void {
    const number = (this.place % this.perPage) + 1;
    const sides: Direction[] = axis === 'cols' ? ['right', 'left'] : ['down', 'up'];
    sides.some((side) => this.moveSide(number, side, cells));
  }

  evenOut(): void {
    this.arrangement.shares = {};
  }

  private get perPage(): number {
    return panesPerPage(this.arrangement.layout, this.area);
  }

  private get onPage(): AgentInfo[] {
    return this.shown.slice(this.page * this.perPage, (this.page + 1) * this.perPage);
  }

  private get sharing(): { shape: string; shares: Shares } {
    const { layout, shares } = this.arrangement;
    const even = evenShares(layout, this.area, this.onPage.length);
    const shape = `${layout} ${even.tiles.map((band) => band.length).join(' ')}`;
    return { shape, shares: shares[shape] ?? even };
  }

  private get unzoomed(): Tile[] {
    const rects = tile(this.arrangement.layout, this.area, this.sharing.shares);
    return this.onPage.flatMap((agent, index) => {
      const rect = rects[index];
      return rect ? [{ agent, number: index + 1, rect }] : [];
    });
  }

  private beside(side: Direction): AgentInfo | undefined {
    const tiles = this.unzoomed;
    const from = tiles.find(({ agent }) => agent === this.focused);
    const rects = tiles.map(({ rect }) => rect);
    return from && tiles[neighbour(rects, from.rect, side) ?? -1]?.agent;
  }

  private swapWith(other: AgentInfo | undefined): void {
    const { focus, order } = this.arrangement;
    if (!other || !focus) return;
    const all = [...new Set([...order, ...this.agents.map(({ id }) => id)])];
    const swapped = all.map((id) => (id === focus ? other.id : id === other.id ? focus : id));
    this.arrangement.order = swapped.slice(-MAX_REMEMBERED_IDS);
  }
}

import * as z from 'zod';
import type { AgentInfo } from '../../protocol/agent';
import { Split } from './splits';
import { LAYOUTS } from './tiling';

const Weights = z.array(z.number().positive());

/** How the person has arranged the panes. Agents are named by id, which outlasts a resume. */
export const Arrangement = z.object({
  layout: z.enum(LAYOUTS).default('grid'),
  /** Agents that are not listed follow, in creation order. */
  order: z.array(z.string()).default([]),
  hidden: z.array(z.string()).default([]),
  focus: z.string().nullable().default(null),
  zoomed: z.boolean().default(false),
  filter: z
    .object({ field: z.enum(['host', 'cwd', 'status']), value: z.string() })
    .nullable()
    .default(null),
  /** Resized borders, by the shape of the page that they belong to. */
  shares: z.record(z.string(), z.object({ bands: Weights, tiles: z.array(Weights) })).default({}),
});
export type Arrangement = z.infer<typeof Arrangement>;
export type Filter = NonNullable<Arrangement['filter']>;

/** What the broker keeps for the next session. Its top is the tab of all agents, as older versions read it. */
const SavedLayout = Arrangement.extend({
  tab: z.string().nullable().default(null),
  projects: z.array(z.tuple([z.string(), Arrangement])).default([]),
  splits: z.array(Split).default([]),
  sidebar: z.boolean().nullable().default(null),
  /** When the person was last known to be here. */
  leftAt: z.number().nullable().default(null),
  drafts: z.array(z.tuple([z.string(), z.string()])).default([]),
});
export type SavedLayout = z.infer<typeof SavedLayout>;

/** What another version stored may not fit, and an arrangement is not worth an error. */
export function readArrangement(stored: unknown): SavedLayout {
  return SavedLayout.safeParse(stored).data ?? SavedLayout.parse({});
}

export function inOrder(agents: AgentInfo[], { order }: Arrangement): AgentInfo[] {
  const places = new Map(order.map((id, place) => [id, place]));
  const placeOf = ({ id }: AgentInfo) => places.get(id) ?? order.length;
  return agents.toSorted((a, b) => placeOf(a) - placeOf(b));
}

export function passes(agent: AgentInfo, filter: Filter | null): boolean {
  return !filter || agent[filter.field] === filter.value;
}

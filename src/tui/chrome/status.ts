// How an agent's state is put into words. Borders, bars and lists all use these.
import { basename } from 'node:path';
import type { AgentInfo } from '../../protocol/agent';
import { type ShownStatus, headline, shownStatus } from '../../protocol/status';
import { formatAge } from '../../protocol/text';
import type { Span } from './line';
import type { Theme, Tone } from './theme';

const TONES: Record<ShownStatus, Tone> = {
  ...{ starting: 'quiet', working: 'accent', running: 'accent', blocked: 'warning', done: 'good' },
  ...{ failed: 'bad', idle: 'quiet', exited: 'quiet', gone: 'warning', unreachable: 'bad' },
};

/** Why an agent needs the person, the most pressing first. */
const NEEDS = ['blocked', 'failed', 'held', 'done'] as const;
export type Need = (typeof NEEDS)[number];

const NEED_TONES: Record<Need, Tone> = {
  blocked: 'warning',
  failed: 'bad',
  held: 'warning',
  done: 'good',
};

export function needOf(agent: AgentInfo): Need | undefined {
  const { status, hold, failure, needsYou } = agent;
  if (status === 'unreachable') return undefined;
  if (status === 'blocked') return 'blocked';
  if (failure !== null && needsYou && shownStatus(agent) === 'failed') return 'failed';
  if (hold?.escalated) return 'held';
  return status === 'done' ? 'done' : undefined;
}

/** Its program has rung or sent a notification, and no need says more than that. */
export function isCalling(agent: AgentInfo): boolean {
  return Boolean(agent.alert) && agent.status !== 'unreachable' && !needOf(agent);
}

/** Blocked first, and within each need the one that has waited longest. */
export function needingAttention(agents: AgentInfo[]): AgentInfo[] {
  const rank = (agent: AgentInfo) => NEEDS.findIndex((need) => need === needOf(agent));
  return agents.filter(needOf).sort((a, b) => rank(a) - rank(b) || a.since - b.since);
}

/** Most statuses fit this, so that the columns of a list seldom move. */
export const USUAL_STATUS_COLS = '* working'.length;

/** A mark and a word, so that colour is never the only sign. */
export function statusSpan(agent: AgentInfo, { glyphs }: Theme): Span {
  const status = shownStatus(agent);
  const code = status === 'exited' && agent.exitCode !== null ? ` ${agent.exitCode}` : '';
  const tone = code && agent.exitCode ? 'bad' : TONES[status];
  const calls = isCalling(agent);
  return {
    text: `${calls ? glyphs.bell : glyphs[status]} ${status}${code}${calls ? ', rang' : ''}`,
    tone: calls ? 'warning' : tone,
    bold: status === 'blocked' || needOf(agent) === 'failed',
  };
}

/** Such as `▲2 ✓1`: how many of these agents need the person, by why. */
export function needCounts(agents: AgentInfo[], { glyphs }: Theme): Span[] {
  const needs = agents.map(needOf).map((need) => (need === 'held' ? 'blocked' : need));
  return (['blocked', 'failed', 'done'] as const).flatMap((need) => {
    const count = needs.filter((each) => each === need).length;
    return count ? [{ text: ` ${glyphs[need]}${count}`, tone: NEED_TONES[need], bold: true }] : [];
  });
}

export function changeSpans({ changes }: AgentInfo): Span[] {
  if (!changes?.files) return [];
  return [
    { text: `+${changes.added}`, tone: 'good' },
    { text: ` -${changes.removed}`, tone: 'bad' },
  ];
}

/** More than any terminal shows of one line. */
const LONGEST_LINE = 500;

/** For an agent that has said nothing yet. */
function plainFacts({ hold, held, kind, branch, cwd }: AgentInfo, dot: string): string {
  if (hold) return `${held} held: ${hold.reason}`;
  return [kind, branch ?? basename(cwd)].filter(Boolean).join(` ${dot} `);
}

/** The one most useful line about an agent. It is in colour if it needs the person to act. */
export function headlineSpans(agent: AgentInfo, { glyphs }: Theme): Span[] {
  const need = needOf(agent);
  const text = (headline(agent) || plainFacts(agent, glyphs.dot))
    .slice(0, LONGEST_LINE)
    .trim()
    .replace(/\s+/g, ' ');
  if (need && need !== 'done') return [{ text, tone: NEED_TONES[need] }];
  const line: Span = { text, tone: need ? 'plain' : 'quiet' };
  if (!agent.conflictsWith.length) return [line];
  const conflict = `conflicts with ${agent.conflictsWith.join(', ')}${text && ` ${glyphs.dot} `}`;
  return [{ text: conflict, tone: 'warning' }, line];
}

const MINUTE_MS = 60_000;

/** How long it has had its status. Seconds are not counted, or the screen would never rest. */
export function ageText({ since }: AgentInfo, now: number): string {
  return now - since < MINUTE_MS ? 'now' : formatAge(now - since);
}

/** When the first of these ages will read differently. */
export function nextAgeChange(agents: AgentInfo[], now: number): number {
  const changeOf = ({ since }: AgentInfo) => {
    const age = Math.max(0, now - since);
    const unit = [24 * 60 * MINUTE_MS, 60 * MINUTE_MS].find((ms) => age >= ms) ?? MINUTE_MS;
    return now + unit - (age % unit);
  };
  return Math.min(...agents.map(changeOf));
}

// What the border says. A loss stands beside other notices, so that none hides another.
import { NEVER, type AgentState } from './state';

/** How long a notice stays in the border once the person has typed. */
const NOTICE_MS = 10_000;
const MAX_NOTICES = 6;

export function setNotice(state: AgentState, text: string | null): void {
  const losses = state.notices.filter(({ isLoss }) => isLoss);
  state.notices = text === null ? losses : [...losses, { text, isLoss: false, until: NEVER }];
}

export function sayLoss(state: AgentState, text: string): void {
  const others = state.notices.filter((it) => it.text !== text);
  state.notices = [{ text, isLoss: true, until: NEVER }, ...others].slice(0, MAX_NOTICES);
}

/** A person who types has had the chance to read what the border says. */
export function expireNotices(state: AgentState, now: number, hasTyped: boolean): void {
  if (state.notices.length === 0) return;
  const latest = hasTyped ? now + NOTICE_MS : NEVER;
  const left = state.notices.filter(({ until }) => now < until);
  state.notices = left.map((it) => ({ ...it, until: Math.min(it.until, latest) }));
}

export function draftIsSetAside({ address }: AgentState): string {
  return `your draft is set aside: see "agents inbox ${address}"`;
}

export function noticeOf(state: AgentState): string | null {
  const { borrowed, delivery, notices } = state;
  const texts = notices.map(({ text }) => text);
  if (borrowed?.setAside && !delivery) texts.unshift(draftIsSetAside(state));
  if (borrowed?.isSaid) texts.unshift('keys typed during a message wait for the input line');
  return texts.join('; ') || null;
}

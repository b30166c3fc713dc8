// Pressing a key of our own, such as Esc to interrupt, until it has had its effect. Pure.
import type { Reading } from '../../kinds/read/reading';
import type { Presses } from '../../kinds/submit/style';
import { isAsking } from './line-state';
import type { Sight, Step } from './lookout';

export interface Pressing extends Presses {
  kind: string;
  bytes: string;
  isDone: (reading: Reading) => boolean;
  deadline: number;
}

/** The presses so far, and when the latest was. */
export interface PressState {
  count: number;
  at: number;
  outputs: number;
}

export function advancePress(
  plan: Pressing,
  state: PressState,
  { kind, reading, exit, outputs, now }: Sight,
): Step<PressState, boolean> {
  if (exit || kind.name !== plan.kind || isAsking(reading)) return { result: false };
  if (plan.isDone(reading)) return { result: true };
  if (now >= plan.deadline) return { result: false };
  // A program that has drawn nothing has yet to read the last press.
  if (state.count >= plan.atMost || outputs === state.outputs) {
    return { state, wakeAt: plan.deadline };
  }
  if (now < state.at + plan.gapMs) return { state, wakeAt: state.at + plan.gapMs };
  const pressed = { count: state.count + 1, at: now, outputs };
  return { state: pressed, write: plan.bytes, wakeAt: plan.deadline };
}

// A person's keys, once they are on their way to the program.
import type { Step } from './events';
import * as input from './input';
import * as question from './question';
import type { Stroke } from './state';
import { latestTurn } from './status';
import { expectNoTurn, expectTurn, followKey, submitPrompt } from './turns';

export function followKeys(step: Step, strokes: Stroke[]): void {
  const { state, now, effects } = step;
  const { kind, reading } = state.look;
  for (const pressed of strokes) {
    if (pressed.type === 'passive') continue;
    const stroke = input.meaningOf(pressed, kind.isAgent);
    const name = stroke.type === 'key' ? stroke.name : '';
    const hasText = reading.composer === 'draft' || state.input.owed === 'text';
    // A person who edits the draft has seen that their Enter did not submit it.
    const isDrawn = state.look.drawnAt > state.input.writtenAt;
    const isEdit =
      state.turns.dueLagMs !== undefined && isDrawn && input.pendingKeys(state, now) === 'none';
    if (name === 'Enter' && hasText) expectTurn(step, reading.draft ?? '');
    else if (isEdit) expectNoTurn(state);
    followKey(step, name);
    question.followStroke(step, stroke);
    // In a blocked turn the Enter answers a question that the program has reported.
    if (!input.followStroke(step, stroke) || latestTurn(state)?.phase === 'blocked') continue;
    submitPrompt(step, { prompt: reading.draft ?? undefined });
    if (kind.isAgent) effects.push({ type: 'submitting' });
  }
}

// From the paste to the outcome: see it drawn, press Enter once, see it taken. Pure.
import type { Kind } from '../../kinds/kind';
import type { Reading } from '../../kinds/read/reading';
import { gapFor } from '../../kinds/submit/paste';
import { isAsking } from './line-state';
import type { Sight, Step } from './lookout';
import type { Outcome } from './message';

export interface Submission {
  kind: Kind;
  raw: boolean;
  /** What submits the paste. Undefined leaves it as a draft. */
  enter?: string;
  isPastedIn: (reading: Reading) => boolean;
  /** How long the program has to draw the paste, and again to take it. */
  patienceMs: number;
  pastedAt: number;
  /** How long what reads as a dialog may be only a redraw of a program that is still starting. */
  redrawMs?: number;
}

export type SubmitState = { deadline: number; enters: number } & (
  | { phase: 'pasted' }
  | { phase: 'hidden'; vetoAt: number }
  | { phase: 'drawn'; enterAt: number }
  | { phase: 'entered'; draft: string | null }
);

const MAX_ENTERS = 3;
/** Enter runs the chosen row of a command menu, which is filtered only after the text is drawn. */
const MENU_MS = 400;

type SubmitStep = Step<SubmitState, Outcome>;

const DELIVERED: SubmitStep = { result: { state: 'delivered', reason: null } };
const unconfirmed = (reason: string): SubmitStep => ({ result: { state: 'unconfirmed', reason } });

function beforeEnter(plan: Submission, state: SubmitState, sight: Sight): SubmitStep {
  const { reading, now } = sight;
  const { deadline, enters } = state;
  const vetoed = (cause: string) =>
    unconfirmed(`${cause}, so Enter was not pressed${enters ? ' again' : ''}`);
  if (sight.exit || sight.kind.name !== plan.kind.name) return vetoed('the program ended');
  if (isAsking(reading)) {
    const vetoAt = state.phase === 'hidden' ? state.vetoAt : now + (plan.redrawMs ?? 0);
    if (now >= vetoAt) return vetoed('a dialog opened after the paste');
    return { state: { phase: 'hidden', vetoAt, deadline, enters }, wakeAt: vetoAt };
  }
  const isDrawn = reading.composer === 'draft' && plan.isPastedIn(reading);
  if (isDrawn && plan.enter === undefined) return DELIVERED;
  // A turn that the agent has begun by itself could raise an approval just as the Enter arrives.
  if (isDrawn && reading.activity === 'idle') {
    const opensMenu = plan.kind.isAgent && reading.draft?.startsWith('/');
    const gapMs = gapFor(plan.kind, now - plan.pastedAt) + (opensMenu ? MENU_MS : 0);
    const enterAt = state.phase === 'drawn' ? state.enterAt : now + gapMs;
    if (now < enterAt)
      return { state: { phase: 'drawn', enterAt, deadline, enters }, wakeAt: enterAt };
    const wakeAt = now + plan.patienceMs;
    const { draft } = reading;
    return {
      state: { phase: 'entered', draft, deadline: wakeAt, enters: enters + 1 },
      write: plan.enter,
      wakeAt,
    };
  }
  if (now < deadline) return { state: { phase: 'pasted', deadline, enters }, wakeAt: deadline };
  if (isDrawn) return vetoed('a turn began after the paste');
  const isMixed = reading.composer === 'draft';
  return vetoed(isMixed ? 'the input line shows other text' : 'the paste was never drawn');
}

function isTaken({ kind }: Submission, draft: string | null, reading: Reading): boolean {
  // A shell may ask for more of the command, but an agent that still shows a draft sent nothing.
  if (!kind.isAgent) return reading.draft !== draft;
  if (reading.composer === 'draft') return false;
  return reading.composer !== 'none' || reading.activity !== 'idle';
}

/** Proof that the Enter was read and has sent nothing, so that another cannot reach a dialog. */
function becameNewline({ kind }: Submission, before: string | null, { draft }: Reading): boolean {
  const endingOf = (text: string) => text.slice(text.trimEnd().length).split('\n').length;
  if (kind.submit.enterGapMs === 0 || before === null || draft === null) return false;
  return endingOf(draft) === endingOf(before) + 1;
}

export function advanceSubmit(plan: Submission, state: SubmitState, sight: Sight): SubmitStep {
  if (state.phase !== 'entered') return beforeEnter(plan, state, sight);
  if (sight.exit || sight.kind.name !== plan.kind.name) {
    const wasAskedTo = !plan.kind.isAgent || plan.raw || sight.exit?.code === 0;
    return wasAskedTo ? DELIVERED : unconfirmed('the program ended just after the Enter');
  }
  if (isTaken(plan, state.draft, sight.reading)) return DELIVERED;
  if (state.enters < MAX_ENTERS && becameNewline(plan, state.draft, sight.reading)) {
    const deadline = sight.now + plan.patienceMs;
    return beforeEnter(plan, { phase: 'pasted', deadline, enters: state.enters }, sight);
  }
  if (sight.now < state.deadline) return { state, wakeAt: state.deadline };
  return unconfirmed('Enter was pressed, and the input line did not let go of the text');
}

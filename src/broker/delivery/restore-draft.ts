// Putting a draft back that was set aside for a message.
import { setTimeout as pause } from 'node:timers/promises';
import type { Kind } from '../../kinds/kind';
import type { Reading } from '../../kinds/read/reading';
import { showing } from '../../kinds/submit/text-match';
import { bracketed, gapFor, patienceFor, retyped, takesBrackets } from '../../kinds/submit/paste';
import { key } from '../../terminal/input/events';
import { encodeKey } from '../../terminal/input/key-names';
import type { Hands } from './delivery';
import { isAsking, isLine } from './line-state';
import type { Lookout, Sight } from './lookout';
import { textOfDraft, type TypedDraft } from './typed-draft';

/** For an approval that the message raises at once to be drawn, before the draft is put back. */
const APPROVAL_MS = 150;
/** A dialog that opens just then may swallow the paste, so one try is not enough. */
const TRIES = 3;
/** But it may as well have hidden the draft, which then shows a little after the line does. */
const REAPPEAR_MS = 1500;
/** For the caret to be drawn in its place, before the person's keys go on. */
const CARET_MS = 500;

function keysFor({ earlier, before, after }: TypedDraft, brackets: boolean): string {
  const start = earlier.map(({ typed, pasted }) => retyped(typed, brackets) + bracketed(pasted));
  return start.join('') + retyped(before + after, brackets);
}

/** The first sight that is wanted or shows a dialog, or else the last within that time. */
async function watch(
  lookout: Lookout,
  ms: number,
  isWanted: (reading: Reading) => boolean,
): Promise<Sight> {
  const deadline = performance.now() + ms;
  for (;;) {
    const sight = await lookout.look();
    const { reading, exit, now } = sight;
    if (isWanted(reading) || isAsking(reading) || exit || now >= deadline) return sight;
    await lookout.changeOr(deadline);
  }
}

/** Waits for an empty line to put the draft in. Says whether the screen then shows it. */
export async function restoreDraft(hands: Hands, kind: Kind, draft: TypedDraft): Promise<boolean> {
  const { agent, keyboard, lookout, typing } = hands;
  const { screen } = agent;
  const write = (bytes: string) => void agent.write(Buffer.from(bytes)).catch(() => {});
  const shows = showing(kind, textOfDraft(draft), screen.size);
  const isBack = (reading: Reading) => isLine(reading) && shows(reading);
  const isEmpty = (reading: Reading) => isLine(reading) && reading.composer === 'empty';
  if (kind.isAgent) await pause(APPROVAL_MS);

  for (let pastes = 0; ;) {
    let sight = await keyboard.awaitLine((reading) => isEmpty(reading) || isBack(reading));
    if (sight && pastes > 0) sight = await watch(lookout, REAPPEAR_MS, isBack);
    if (sight?.kind.name !== kind.name) return false;
    const pastedAt = sight.now;
    if (isEmpty(sight.reading)) {
      if (++pastes > TRIES) return false;
      const keys = keysFor(draft, takesBrackets(kind, screen.modes.bracketedPaste));
      write(keys);
      sight = await watch(lookout, patienceFor(kind, keys), isBack);
      if (!isBack(sight.reading) && !isAsking(sight.reading)) return false;
    }
    // The person has typed the same again.
    if (pastes === 0) return true;
    // Gemini CLI and OpenCode let keys overtake a paste, so the caret moves only after it.
    if (isBack(sight.reading) && draft.after !== '') {
      await pause(gapFor(kind, sight.now - pastedAt));
      sight = await lookout.look();
    }
    if (!isBack(sight.reading)) continue;
    if (draft.after !== '') {
      write(encodeKey(key('Left'), screen.modes).repeat(Array.from(draft.after).length));
      await lookout.changeOr(performance.now() + CARET_MS);
    }
    typing.draft = draft;
    return true;
  }
}

import { setTimeout as pause } from 'node:timers/promises';
import { AgentsError } from '../../protocol/errors';
import { logged } from '../log';
import { Delivery, type Hands } from './delivery';
import type { Verdict } from './gate';
import { knownDraft } from './known-draft';
import { wouldBeCut } from './line-limit';
import type { Sight } from './lookout';
import type { Mailbox } from './mailbox';
import type { Message, Outcome } from './message';
import { restoreDraft } from './restore-draft';
import type { SituationWatch } from './situation';
import { textOfDraft } from './typed-draft';

/** Claude Code quits at a second Ctrl+C within 800 ms, so no draft is cleared sooner than this. */
const BETWEEN_CLEARS_MS = 1000;
const NOT_CLEARED: Outcome = {
  state: 'unconfirmed',
  reason: 'the draft could not be set aside, so nothing was pasted',
};

export interface Errand extends Hands {
  mailbox: Mailbox;
  situation: SituationWatch;
  message: Message;
  /** The gate's word on the message, or undefined if it is no longer the next. */
  verdictAt: (sight: Sight) => Verdict | undefined;
  onInterrupt: () => void;
}

/** Each of these writes to the disk first, asks the gate again, and does nothing if it has shut. */
export const ATTEMPTS = { deliver, interrupt, 'set-aside': setAside };

async function reserve({ agent, mailbox, message }: Errand, draft?: string): Promise<void> {
  const cut = await wouldBeCut(agent, message.text);
  if (cut) throw new AgentsError('too_large', cut);
  if (message.state === 'held') await mailbox.reserve(message, draft);
}

function unreserve({ mailbox, message }: Errand): void {
  mailbox.store(message).catch(logged('holding a message again'));
}

async function submit(errand: Errand, delivery: Delivery): Promise<void> {
  const { mailbox, message, situation } = errand;
  const outcome = await delivery.submit(message);
  if (!message.noEnter) situation.delivered();
  if (message.noEnter || outcome.state !== 'delivered') errand.keyboard.textWasLeft();
  mailbox.finish(message, outcome);
}

async function deliver(errand: Errand): Promise<void> {
  await reserve(errand);
  const sight = await errand.lookout.look();
  if (errand.verdictAt(sight)?.action !== 'deliver') return unreserve(errand);
  errand.mailbox.begin(errand.message);
  await errand.keyboard.holding(sight.kind, () => submit(errand, new Delivery(errand, sight)));
}

async function interrupt(errand: Errand): Promise<void> {
  const { mailbox, message } = errand;
  const sight = await errand.lookout.look();
  if (errand.verdictAt(sight)?.action !== 'interrupt') return;
  errand.onInterrupt();
  await errand.keyboard.holding(sight.kind, async () => {
    const delivery = new Delivery(errand, sight);
    const prompt = await delivery.interrupt();
    if (prompt === undefined || message.state !== 'held') return;
    message.setAside = prompt;
    const isSaved = await mailbox.store(message).then(
      () => true,
      () => false,
    );
    if (isSaved && (await delivery.isUnchanged())) await delivery.clear();
  });
}

async function setAside(errand: Errand): Promise<void> {
  const { agent, mailbox, message, typing } = errand;
  const saved = knownDraft(agent.screen, agent.reader.current, typing.draft);
  if (!saved) return;
  const text = textOfDraft(saved);
  await reserve(errand, text);
  const sight = await errand.lookout.look();
  if (errand.verdictAt(sight)?.action !== 'set-aside') return unreserve(errand);
  const draft = knownDraft(agent.screen, sight, typing.draft);
  if (!draft || textOfDraft(draft) !== text) return unreserve(errand);

  message.setAside = text;
  mailbox.begin(message);
  await errand.keyboard.holding(sight.kind, async () => {
    const delivery = new Delivery(errand, sight);
    if (await delivery.clear()) await submit(errand, delivery);
    else mailbox.finish(message, NOT_CLEARED);
    const notice = `your draft is set aside: see "agents inbox ${agent.address}"`;
    agent.notify(notice);
    if ((await restoreDraft(errand, sight.kind, draft)) && agent.notice === notice)
      agent.notify(null);
  });
  if (sight.kind.isAgent) await pause(sight.now + BETWEEN_CLEARS_MS - performance.now());
}

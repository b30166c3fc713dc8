import { KIB } from '../../protocol/limits';
import type { Needs } from '../context';
import { readArrangement } from './arrangement';

/** Dragging a border changes the arrangement many times a second, and each save is a disk write. */
const SAVE_AFTER_MS = 300;
const SAVE_DEADLINE_MS = 2000;
/** Of drafts, the latest first. With the layout they must fit one request. */
const MAX_DRAFT_BYTES = 512 * KIB;

/**
 * Keeps the layout with the local broker. Gives a function for when the person leaves, which also
 * stores the time and their drafts.
 */
export function rememberLayout(
  ui: Needs<'events' | 'tabs' | 'sidebar' | 'live'>,
): () => Promise<void> {
  const { tabs, sidebar, live, drafts } = ui;
  const arranged = () => ({ ...tabs.saved, sidebar: sidebar.wanted });
  let saved = JSON.stringify(arranged());
  let timer: NodeJS.Timeout | undefined;

  async function save(): Promise<void> {
    clearTimeout(timer);
    timer = undefined;
    if (live.presence !== 'connected') return;
    const { local } = live.fleet;
    const options = { timeoutMs: SAVE_DEADLINE_MS };
    // Another TUI may have stored a layout or drafts since this one opened.
    const stored = readArrangement((await local.call('getLayout', {}, options)).layout);
    const own = JSON.stringify(arranged()) === saved ? {} : arranged();
    saved = JSON.stringify(arranged());
    let room = MAX_DRAFT_BYTES;
    const fitting = [...stored.drafts.filter(([key]) => !drafts.has(key)), ...drafts.texts]
      .reverse()
      .filter((draft) => (room -= Buffer.byteLength(JSON.stringify(draft))) >= 0);
    const layout = { ...stored, ...own, leftAt: Date.now(), drafts: fitting.reverse() };
    await local.call('setLayout', { layout }, options);
  }

  ui.events.on('change', () => {
    if (timer || JSON.stringify(arranged()) === saved) return;
    timer = setTimeout(() => ui.attempt(save()), SAVE_AFTER_MS);
  });
  // By now there is no screen to say a failure on.
  return () => save().catch(() => {});
}

import type { Needs } from '../context';

/** Dragging a border changes the arrangement many times a second, and each save is a disk write. */
const SAVE_AFTER_MS = 300;
const SAVE_DEADLINE_MS = 2000;

/** Keeps the arrangement with the local broker. */
export function rememberArrangement(ui: Needs<'events' | 'board' | 'live'>): void {
  const { board, live } = ui;
  let saved = JSON.stringify(board.arrangement);
  let timer: NodeJS.Timeout | undefined;

  function save(): void {
    clearTimeout(timer);
    timer = undefined;
    if (JSON.stringify(board.arrangement) === saved || live.presence !== 'connected') return;
    saved = JSON.stringify(board.arrangement);
    const layout = board.arrangement;
    ui.attempt(live.fleet.local.call('setLayout', { layout }, { timeoutMs: SAVE_DEADLINE_MS }));
  }

  ui.events.on('end', save).on('change', () => {
    if (ui.signal.aborted || JSON.stringify(board.arrangement) === saved) return;
    timer ??= setTimeout(save, SAVE_AFTER_MS);
  });
}

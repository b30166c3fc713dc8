import type { InputNotice } from '../../client/input-link';
import { isRunning, shownStatus } from '../../protocol/status';
import type { Span } from '../chrome/line';
import type { Tone } from '../chrome/theme';
import type { Needs } from '../context';
import { outageNote } from '../hosts';
import type { Pane } from './pane';

const NOTICE_TONES: Record<InputNotice['kind'], Tone> = {
  ...{ lost: 'bad', refused: 'bad', failed: 'bad', backpressure: 'warning' },
  ...{ dropped: 'warning', restored: 'good', drained: 'good' },
};

/** What changes the meaning of the person's keys, or needs them. It is shown even where there is no border. */
export function urgentNote(pane: Pane, ui: Needs<'live' | 'options'>): Span | undefined {
  const { settings, options } = ui;
  const { agent, input, output } = pane;
  const [again, remove] = [settings.keymap.label('reattach'), settings.keymap.label('kill')];
  if (pane.copy) return { text: pane.copy.status, tone: 'accent' };
  if (pane.sending) return { text: pane.sending.status, tone: 'accent' };
  const outage = outageNote(pane, ui);
  if (outage) return outage;
  if (agent.paused && isRunning(agent.status)) {
    const text = `${settings.keymap.label('continue')} sends ${agent.paused} paused; ${agent.failure ?? agent.hold?.reason}`;
    return { text, tone: 'bad' };
  }
  if (agent.status === 'exited')
    return { text: agent.notice ?? `${again} resumes, ${remove} removes`, tone: 'quiet' };
  if (agent.status === 'gone')
    return { text: agent.notice ?? `${again} resumes it`, tone: 'warning' };
  if (pane.role === 'watch' && !options.view) {
    return { text: `replaced by a new process; ${again} attaches`, tone: 'warning' };
  }
  if (agent.status === 'unreachable' && agent.notice) return { text: agent.notice, tone: 'bad' };
  if (input?.notice) {
    const { kind, text } = input.notice;
    const final = kind === 'refused' || kind === 'failed';
    return { text: final ? `${text}; ${again} reattaches` : text, tone: NOTICE_TONES[kind] };
  }
  if ('reason' in output.link.state)
    return { text: `output lost; ${again} reattaches`, tone: 'bad' };
  if (agent.hold?.escalated)
    return { text: `still held: ${agent.hold.reason}`, tone: 'bad', bold: true };
  return agent.notice && options.bare ? { text: agent.notice } : undefined;
}

/** The one line for a pane's border. */
export function noteOf(pane: Pane, ui: Needs<'live' | 'options'>): Span | undefined {
  const urgent = urgentNote(pane, ui);
  if (urgent) return urgent;
  const { hold, notice, failure, alert } = pane.agent;
  if (shownStatus(pane.agent) === 'failed') return { text: `${failure}`, tone: 'bad' };
  if (hold) return { text: `held: ${hold.reason}`, tone: 'warning' };
  if (alert?.text) return { text: alert.text, tone: 'warning' };
  if (notice) return { text: notice };
  const { cols, rows } = pane.screen.size;
  const clipped = (cols > pane.rect.cols || rows > pane.rect.rows) && !pane.input?.resizing;
  return clipped ? { text: `clipped from ${cols}x${rows}; type to fit`, tone: 'quiet' } : undefined;
}

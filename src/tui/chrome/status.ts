import type { Status } from '../../protocol/agent';
import type { Span } from './line';
import type { Theme, Tone } from './theme';

const TONES: Record<Status, Tone> = {
  starting: 'quiet',
  working: 'accent',
  blocked: 'warning',
  done: 'good',
  idle: 'quiet',
  exited: 'quiet',
  gone: 'warning',
  unreachable: 'bad',
};

/** A mark and a word, so that colour is never the only sign. */
export function statusSpan(status: Status, exitCode: number | null, { glyphs }: Theme): Span {
  const code = status === 'exited' && exitCode !== null ? ` ${exitCode}` : '';
  return {
    text: `${glyphs[status]} ${status}${code}`,
    tone: code && exitCode ? 'bad' : TONES[status],
    bold: status === 'blocked',
  };
}

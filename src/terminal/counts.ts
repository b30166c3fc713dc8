import type { Xterm } from './xterm/xterm';

/** The emulator loops as often as a count says, although more than a screenful changes nothing. */
export function clampCounts(xterm: Xterm): void {
  const { terminal } = xterm;
  const clamp = (finals: string, limit: () => number) => {
    for (const final of finals) {
      xterm.onCsi({ final }, ({ params }) => {
        params[0] = Math.min(params[0] ?? 0, limit());
        return false;
      });
    }
  };
  clamp('LMT^', () => terminal.rows);
  clamp('IZ', () => terminal.cols);
  clamp('b', () => terminal.cols * terminal.rows);
  // Scrolled as by line feeds, so that the rows reach the scrollback.
  xterm.onCsi({ final: 'S' }, ({ params }) => {
    const [top, bottom] = xterm.margins;
    xterm.scrollUp(Math.min(params[0] || 1, bottom - top + 1));
    return true;
  });
}

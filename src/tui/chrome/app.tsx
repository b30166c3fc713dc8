import { Box } from 'ink';
import type { Size } from '../../protocol/agent';
import { Pane, type PaneProps } from './pane';
import { StatusLine, type StatusLineProps } from './status-line';

/** Plain data, so that Ink is spared a frame whenever two of these are equal. */
export interface AppProps {
  size: Size;
  panes: PaneProps[];
  status: StatusLineProps;
}

export function App({ size, panes, status }: AppProps) {
  return (
    <Box flexDirection="column" width={size.cols}>
      <Box height={size.rows - 1}>
        {panes.map((pane) => (
          <Pane key={pane.number} {...pane} />
        ))}
      </Box>
      <StatusLine {...status} />
    </Box>
  );
}

// All use of Ink and React. They take longer to load than the rest of the TUI, so no pane waits for them.
import chalk from 'chalk';
import { Box, renderToString, Text } from 'ink';
import { edgeRow, type Frame, linesOf } from '../chrome/frame';
import { layOut, lookOf, type Row } from '../chrome/line';
import type { Theme } from '../chrome/theme';
import { DIALOG_EDGES } from '../dialogs/dialog';

// Ink draws for our emulator, whatever the environment says. The display reduces the colours.
chalk.level = 3;

const inkColour = (index?: number) => (index === undefined ? undefined : `ansi256(${index})`);

function Line({ row, width, theme }: { row: Row; width: number; theme: Theme }) {
  return (
    <Text wrap="truncate">
      {layOut(row, width, theme).map((span, index) => {
        const { fg, bg, dim, ...look } = lookOf(span, row, theme);
        return (
          <Text
            key={index}
            color={inkColour(fg)}
            backgroundColor={inkColour(bg)}
            dimColor={dim}
            {...look}
          >
            {span.text}
          </Text>
        );
      })}
    </Text>
  );
}

/** Ink draws the sides, but cannot write into a border. */
function DialogBox({ frame, rows, theme }: { frame: Frame; rows: Row[]; theme: Theme }) {
  const { cols, tone } = frame;
  return (
    <Box flexDirection="column" width={cols}>
      <Line row={edgeRow(frame, 'top', theme)} width={cols} theme={theme} />
      <Box
        flexDirection="column"
        paddingX={1}
        borderStyle={linesOf(frame, theme)}
        borderTop={false}
        borderBottom={false}
        borderColor={inkColour(theme.colours[tone])}
      >
        {rows.map((row, index) => (
          <Line key={index} row={row} width={cols - DIALOG_EDGES.cols} theme={theme} />
        ))}
      </Box>
      <Line row={edgeRow(frame, 'bottom', theme)} width={cols} theme={theme} />
    </Box>
  );
}

/** Has Ink draw a dialog off screen, as lines with escape sequences. Its cost is by the cell. */
export function dialogLines(frame: Frame, rows: Row[], theme: Theme): string[] {
  const tree = <DialogBox frame={frame} rows={rows} theme={theme} />;
  return renderToString(tree, { columns: frame.cols }).split('\n');
}

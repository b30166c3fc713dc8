import chalk from 'chalk';
import { renderToString } from 'ink';
import type { ReactNode } from 'react';
import { Grid } from '../../terminal/grid';
import { Screen } from '../../terminal/screen';
import { type Theme, ThemeContext } from '../chrome/theme';

// Ink draws for our emulator, whatever the environment says. The display reduces the colours.
chalk.level = 3;

/** Turns Ink's escape sequences into cells. It only grows, since a resize rewraps every row. */
let screen: Screen | undefined;

/** Has Ink draw a tree off screen. Its cost is by the cell, so pictures are kept small. */
export function inkPicture(tree: ReactNode, cols: number, theme: Theme): Grid {
  const themed = <ThemeContext value={theme}>{tree}</ThemeContext>;
  const lines = renderToString(themed, { columns: cols }).split('\n');
  const picture = new Grid({ cols, rows: lines.length });
  screen ??= new Screen({ size: picture.size, scrollback: 0 });
  const { size } = screen;
  screen.resize({ cols: Math.max(cols, size.cols), rows: Math.max(lines.length, size.rows) });
  screen.write(`\x1b[?7l\x1b[m\x1b[H\x1b[2K${lines.join('\r\n\x1b[2K')}`);
  screen.paint(picture, picture.bounds);
  return picture;
}

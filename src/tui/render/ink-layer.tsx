import { PassThrough, Writable } from 'node:stream';
import chalk from 'chalk';
import { type Instance, render } from 'ink';
import type { ReactNode } from 'react';
import type { Size } from '../../protocol/agent';
import type { Grid, Rect } from '../../terminal/grid';
import { Screen } from '../../terminal/screen';
import { type Theme, ThemeContext } from '../chrome/theme';
import type { Point } from '../layout/rect';

// Ink draws for our emulator, whatever the environment says. The display reduces the colours.
chalk.level = 3;

/** An Ink tree that draws off screen. */
export class InkLayer {
  private readonly screen = new Screen({ size: { cols: 2, rows: 1 }, scrollback: 0 });
  private readonly ink: Instance;
  private output = '';
  private readonly stdout = Object.assign(
    new Writable({
      decodeStrings: false,
      write: (output: string, _encoding, done) => {
        this.output = output;
        done();
      },
    }),
    { columns: 2 },
  );

  constructor(onError: (error: unknown) => void) {
    this.ink = render(null, {
      stdout: this.stdout as NodeJS.WriteStream,
      stdin: new PassThrough() as unknown as NodeJS.ReadStream,
      // Writes each frame whole and at once, also where CI is set.
      debug: true,
      patchConsole: false,
      isScreenReaderEnabled: false,
    });
    this.ink.waitUntilExit().catch(onError);
  }

  /** Gives the size that the tree took. */
  render(tree: ReactNode, cols: number, theme: Theme): Size {
    this.stdout.columns = cols;
    this.ink.rerender(<ThemeContext value={theme}>{tree}</ThemeContext>);
    const lines = this.output.split('\n');
    this.screen.resize({ cols, rows: lines.length });
    this.screen.write(`\x1b[?7l\x1b[m\x1b[H\x1b[2J${lines.join('\r\n')}`);
    return this.screen.size;
  }

  paint(grid: Grid, rect: Rect, origin?: Point): void {
    this.screen.paint(grid, rect, origin);
  }

  close(): void {
    this.ink.unmount();
    this.screen.dispose();
  }
}

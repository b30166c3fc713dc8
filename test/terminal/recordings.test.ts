import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Display } from '../../src/terminal/diff';
import { Grid } from '../../src/terminal/grid';
import { parseRecording } from '../../src/terminal/recording';
import { Screen } from '../../src/terminal/screen';
import { describeCells, StockTerminal } from './stock';

const FOLDER = new URL('../../fixtures/recordings/', import.meta.url);
/** A new viewer attaches this often, in the middle of a read. */
const ATTACH_EVERY = 7;

test.each(readdirSync(FOLDER).filter((name) => name.endsWith('.cast')))(
  '%s shows the same cells bare, on the screen, and through a viewer that attached in mid-stream',
  (name) => {
    const recording = parseRecording(readFileSync(new URL(name, FOLDER), 'utf8'));
    let { size } = recording;
    const bare = new StockTerminal(size, 10_000);
    const screen = new Screen({ size, scrollback: 10_000, onReply: () => {} });
    const viewer = new Screen({ size, scrollback: 0 });
    const display = new Display();
    const terminal = new StockTerminal(size);
    terminal.write('\x1b[?1049h');
    let grid = new Grid(size);
    const attach = () => {
      viewer.reset();
      viewer.resize(size);
      viewer.write(screen.snapshot());
    };
    const compare = (where) => {
      const expected = describeCells(bare, size);
      expect(describeCells(screen, size), where).toEqual(expected);
      expect(describeCells(terminal, size), where).toEqual(expected);
      expect(terminal.cursor, where).toEqual(bare.cursor);
    };

    recording.events.forEach((event, index) => {
      if (event.type === 'output') {
        const bytes = Buffer.from(event.data);
        bare.write(bytes);
        viewer.write(screen.write(bytes.subarray(0, bytes.length >> 1)));
        if (index % ATTACH_EVERY === 0) attach();
        viewer.write(screen.write(bytes.subarray(bytes.length >> 1)));
      } else if (event.type === 'resize') {
        size = event.size;
        for (const stock of [bare, terminal]) stock.terminal.resize(size.cols, size.rows);
        screen.resize(size);
        grid = new Grid(size);
        attach();
      }
      viewer.paintChanges(grid, grid.bounds);
      terminal.write(display.update(grid, viewer.cursor));
      if (event.type === 'marker') compare(`line ${event.line}`);
    });
    compare('the end');
  },
);

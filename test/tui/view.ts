// Reads the TUI's screen as a person would: by its borders.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Fleet } from '../../src/client/fleet';

export const PREFIX = '\x1d';

/** Sets the modes, says `ready`, then shows every byte that it is sent. */
export function keyLogger(modes = '') {
  return ['sh', '-c', 'stty raw -echo; printf "%sready " "$0"; exec cat -v', modes];
}

export async function openTui(box, { args = [], ...options } = {}) {
  const terminal = box.terminal(['tui', ...args], options);
  await terminal.waitFor('page ');
  return terminal;
}

/** Starts agents by the name of their folder, without a process of ours for each. Gives the broker. */
export async function spawnAll(box, folders, optionsOf = () => ({ command: ['cat'] })) {
  await box.ok('ls');
  const { local } = await Fleet.open(box.home);
  for (const [folder, names] of Object.entries(folders)) {
    const cwd = join(box.env.HOME, folder);
    mkdirSync(cwd, { recursive: true });
    for (const name of names) await local.call('spawn', { name, cwd, ...optionsOf(name) });
  }
  return local;
}

export function cellAt(xterm, x, y) {
  const buffer = xterm.buffer.active;
  return buffer.getLine(buffer.baseY + y)?.getCell(x);
}

/** The panes on the screen, in reading order. `x`, `y`, `cols` and `rows` leave out the border. */
export function panesOf({ xterm }) {
  const chars = (x, y) => cellAt(xterm, x, y)?.getChars();
  const text = (y, from, to) => xterm.buffer.active.getLine(y).translateToString(true, from, to);
  const panes = [];
  for (let y = 0; y < xterm.rows; y++) {
    for (const [, corner, number, name, at] of titles(xterm, y)) {
      const [right, bottom] = corner === '┏' ? '┓┗' : '╮╰';
      let [cols, rows] = [0, 0];
      while (at + cols < xterm.cols && chars(at + cols + 1, y) !== right) cols++;
      while (y + rows + 2 < xterm.rows && chars(at, y + rows + 1) !== bottom) rows++;
      const row = (index) => text(y + index, at + 1, at + 1 + cols).trimEnd();
      panes.push({
        ...{
          name,
          number: Number(number),
          focused: corner === '┏',
          x: at + 1,
          y: y + 1,
          cols,
          rows,
        },
        ...{ top: row(0), bottom: row(rows + 1) },
        text: Array.from({ length: rows }, (_, index) => row(index + 1)).join('\n'),
      });
    }
  }
  return panes;
}

function titles(xterm, y) {
  const row = Array.from(
    { length: xterm.cols },
    (_, x) => cellAt(xterm, x, y).getChars()[0] ?? ' ',
  );
  return [...row.join('').matchAll(/([╭┏])[─━] (\d) (\S+)/g)].map((match) => [
    ...match,
    match.index,
  ]);
}

export const paneOf = (terminal, name) => panesOf(terminal).find((pane) => pane.name === name);

/** Waits until a part of the named pane (`text`, `top` or `bottom`) matches, and gives the pane. */
export async function paneShows(terminal, name, expected, part = 'text') {
  const matches = (text) =>
    typeof expected === 'string' ? text.includes(expected) : expected.test(text);
  const holds = () => {
    const pane = paneOf(terminal, name);
    return pane !== undefined && matches(pane[part]);
  };
  holds.toString = () => `${expected} in the ${part} of ${name}`;
  await terminal.waitFor(holds);
  return paneOf(terminal, name);
}

/** Waits for exactly these panes, with `*` before the focused one: `a *b c`. */
export function showsPanes(terminal, expected) {
  const holds = () =>
    panesOf(terminal)
      .map((pane) => (pane.focused ? '*' : '') + pane.name)
      .join(' ') === expected;
  holds.toString = () => `the panes ${expected}`;
  return terminal.waitFor(holds);
}

/** An SGR mouse report for a cell counted from 0. */
export function mouse(button, x, y, final = 'M') {
  return `\x1b[<${button};${x + 1};${y + 1}${final}`;
}

export function click(x, y) {
  return mouse(0, x, y) + mouse(0, x, y, 'm');
}

/** A click on the first place where the screen shows this text, or on the last. */
export function clickOn(terminal, text, which = 'first') {
  const places = terminal.lines().flatMap((line, y) => (line.includes(text) ? [{ line, y }] : []));
  const { line, y } = places.at(which === 'first' ? 0 : -1);
  return click(which === 'first' ? line.indexOf(text) : line.lastIndexOf(text), y);
}

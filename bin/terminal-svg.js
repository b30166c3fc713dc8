// Draws what a headless xterm shows as an SVG picture.
const CELL = { width: 8.4, height: 18 };
const MARGIN = 14;

const DARK = {
  background: '#16181d',
  foreground: '#d5d9e0',
  palette: [
    ...['#282c34', '#e06c75', '#98c379', '#e5c07b', '#61afef', '#c678dd', '#56b6c2', '#c8ccd4'],
    ...['#6b7280', '#f0858e', '#b0dc8f', '#f2d291', '#80c1f5', '#d896ec', '#74ced9', '#ffffff'],
  ],
};

/** Fonts leave gaps between rows, so borders are drawn as lines: to the left, right, up and down. */
const ARMS = { '─━': 'lr', '│┃': 'ud', '╭┌┏': 'rd', '╮┐┓': 'ld', '╰└┗': 'ru', '╯┘┛': 'lu' };
const HEAVY = '━┃┏┓┗┛';

const hex = (...parts) => `#${parts.map((part) => part.toString(16).padStart(2, '0')).join('')}`;

function halfway(a, b) {
  const part = (colour, at) => parseInt(colour.slice(at, at + 2), 16);
  return hex(...[1, 3, 5].map((at) => (part(a, at) + part(b, at)) >> 1));
}

function colourOf(value, isRgb, { palette }) {
  if (isRgb) return hex(value >> 16, (value >> 8) & 255, value & 255);
  if (value < 16) return palette[value];
  if (value >= 232) return hex(...Array(3).fill(8 + (value - 232) * 10));
  return hex(
    ...[36, 6, 1].map((step) => Math.floor((value - 16) / step) % 6).map((n) => n && 55 + n * 40),
  );
}

/** Neighbouring cells that look alike, each word by itself so that no font can shift the next. */
function runsOf(line, theme) {
  const runs = [];
  for (let x = 0; x < line.length; x++) {
    const cell = line.getCell(x);
    const text = cell.getChars() || ' ';
    if (!cell.getWidth()) continue;
    let ink = colourOf(cell.getFgColor(), cell.isFgRGB(), theme) ?? theme.foreground;
    let paper = colourOf(cell.getBgColor(), cell.isBgRGB(), theme) ?? theme.background;
    if (cell.isInverse()) [ink, paper] = [paper, ink];
    const look = { ink: cell.isDim() ? halfway(ink, paper) : ink, paper, bold: !!cell.isBold() };
    const kind = JSON.stringify([look, /[!-~]/.test(text) || (/[ ─━]/.test(text) ? text : x)]);
    const last = runs.at(-1);
    if (last?.kind === kind)
      Object.assign(last, { text: last.text + text, cells: last.cells + cell.getWidth() });
    else runs.push({ ...look, kind, text, x, cells: cell.getWidth() });
  }
  return runs;
}

function draw({ ink, paper, bold, text, x, cells }, y, theme) {
  const round = (value) => Number(value.toFixed(1));
  const [left, top, width] = [
    MARGIN + x * CELL.width,
    MARGIN + y * CELL.height,
    cells * CELL.width,
  ].map(round);
  const box = `<rect x="${left}" y="${top}" width="${width}" height="${CELL.height}" fill="${paper}" stroke="${paper}" stroke-width="0.5"/>`;
  const back = paper === theme.background ? '' : box;
  if (!text.trim()) return back;

  const arms = Object.entries(ARMS).find(([characters]) => characters.includes(text[0]))?.[1];
  if (arms) {
    const [midX, midY] = [round(left + width / 2), top + CELL.height / 2];
    const ends = {
      l: [left, midY],
      r: [round(left + width), midY],
      u: [midX, top],
      d: [midX, top + CELL.height],
    };
    const bend = '╭╮╰╯'.includes(text[0]) ? 'Q' : 'L';
    const stroke = `stroke="${ink}" stroke-width="${HEAVY.includes(text[0]) ? 2 : 1}"`;
    return `${back}<path d="M${ends[arms[0]]} ${bend}${midX},${midY} ${ends[arms[1]]}" fill="none" ${stroke}/>`;
  }
  const escaped = text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
  const style = `fill="${ink}"${bold ? ' font-weight="bold"' : ''}`;
  return `${back}<text x="${left}" y="${top + 14}" textLength="${width}" ${style}>${escaped}</text>`;
}

export function terminalSvg(xterm, theme = DARK) {
  const buffer = xterm.buffer.active;
  const width = Math.ceil(xterm.cols * CELL.width + 2 * MARGIN);
  const height = xterm.rows * CELL.height + 2 * MARGIN;
  const rows = Array.from({ length: xterm.rows }, (_, y) =>
    runsOf(buffer.getLine(buffer.baseY + y), theme)
      .map((run) => draw(run, y, theme))
      .join(''),
  );
  const cursor = { paper: theme.foreground, text: ' ', x: buffer.cursorX, cells: 1 };
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
    `<rect width="${width}" height="${height}" rx="8" fill="${theme.background}"/>`,
    '<g font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14" stroke="none">',
    ...rows,
    xterm.modes.showCursor ? draw(cursor, buffer.cursorY, theme) : '',
    '</g></svg>\n',
  ].join('\n');
}

// Loaded only when a review opens, since the grammars take longer to load than the rest of the TUI.
import { basename } from 'node:path';
import { common, createLowlight } from 'lowlight';
import type { Span } from '../chrome/line';
import type { Line, Patch } from './patch';

/** Lines are coloured in blocks as they come into view, each read together with the one before. */
const BLOCK_LINES = 60;
/** A longer line is generated code, on which a grammar can take seconds. */
const MAX_LINE_LENGTH = 500;

/** By the scopes of highlight.js. */
const LOOKS: [RegExp, Omit<Span, 'text'>][] = [
  [/^(comment|quote|meta)$/, { tone: 'quiet' }],
  [/^(keyword|literal|name|selector-.*|bullet)$/, { tone: 'keyword' }],
  [/^(string|regexp|link|code)$/, { tone: 'warning' }],
  [/^(number|type|built_in|attr|attribute|symbol|variable)$/, { tone: 'accent' }],
  [/^(title|section|strong)$/, { bold: true }],
  [/^subst$/, { tone: 'plain' }],
];

const lowlight = createLowlight(common);
lowlight.registerAlias({ xml: ['vue', 'svelte', 'htm'], json: ['jsonl'], python: ['pyi'] });

type Node = ReturnType<typeof lowlight.highlight>['children'][number];

const coloured = new WeakMap<Line, Span[]>();

/** The text of a patch's line, in the colours of its file's language. */
export function colourLine({ file, lines }: Patch, index: number): Span[] | undefined {
  const line = lines[index];
  // A grammar answers to the usual extensions of its language, and to `makefile`.
  const language = basename(file.path).toLowerCase().split('.').at(-1) ?? '';
  if (!line || line.text.length > MAX_LINE_LENGTH || !lowlight.registered(language))
    return undefined;
  if (!coloured.has(line)) colourBlock(language, lines, index);
  return coloured.get(line);
}

/** The old and the new text are read apart, and no further than their hunk. */
function colourBlock(language: string, lines: Line[], index: number): void {
  const block = index - (index % BLOCK_LINES);
  let [from, to] = [index, index + 1];
  while (from > block - BLOCK_LINES && from > 0 && !lines[from]?.heading) from--;
  while (to < block + BLOCK_LINES && to < lines.length && !lines[to]?.heading) to++;
  const other = lines[index]?.sign === '-' ? '+' : '-';
  const side = lines
    .slice(from, to)
    .filter(({ sign, text }) => sign !== other && text.length <= MAX_LINE_LENGTH);
  const rows: Span[][] = [[]];
  const { children } = lowlight.highlight(language, side.map(({ text }) => text).join('\n'));
  addSpans(rows, children, {});
  side.forEach((line, at) => coloured.has(line) || coloured.set(line, rows[at] ?? []));
}

function addSpans(rows: Span[][], nodes: Node[], look: Omit<Span, 'text'>): void {
  for (const node of nodes) {
    if (node.type === 'element') {
      const [scope] = String(node.properties.className).replace('hljs-', '').split(',');
      const own = LOOKS.find(([scopes]) => scopes.test(scope ?? ''))?.[1];
      addSpans(rows, node.children, own ?? look);
    } else if (node.type === 'text') {
      node.value.split('\n').forEach((text, at) => {
        if (at > 0) rows.push([]);
        if (text) rows.at(-1)?.push({ text, ...look });
      });
    }
  }
}

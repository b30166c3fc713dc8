import { Line, type Span, widthOf } from './line';
import { useTheme } from './theme';

export interface StatusLineProps {
  width: number;
  page: number;
  pages: number;
  /** Such as `zoomed` or `2 hidden`. */
  facts: string[];
  /** One for each host that is not connected. */
  hosts: Span[];
  waiting: number;
  /** The keys, prefix included, of the help and of the next agent that needs the person. */
  helpKey: string;
  attentionKey: string;
  toast: Span | undefined;
}

export function StatusLine({
  width,
  page,
  pages,
  facts,
  hosts,
  waiting,
  toast,
  ...keys
}: StatusLineProps) {
  const { glyphs } = useTheme();
  const help: Span[] = [{ text: keys.helpKey }, { text: ' help ', tone: 'quiet' }];
  const place: Span[] = [
    { text: ` page ${page + 1}/${pages}`, tone: pages > 1 ? 'plain' : 'quiet' },
  ];
  if (waiting) {
    const text = `  ${glyphs.blocked} ${waiting} ${waiting === 1 ? 'needs' : 'need'} you`;
    place.push({ text, tone: 'warning', bold: true });
    const key: Span = { text: ` (${keys.attentionKey})`, tone: 'quiet' };
    if (widthOf([...place, key, ...help]) < width) place.push(key);
  }
  for (const host of hosts) place.push({ text: ` ${glyphs.dot} `, tone: 'quiet' }, host);
  for (const fact of facts) place.push({ text: ` ${glyphs.dot} ${fact}`, tone: 'quiet' });
  if (!toast) return <Line width={width} left={place} right={help} />;

  // The toast comes first when there is no room for everything.
  const all = [...place, { ...toast, text: `  ${toast.text} ` }];
  const fits = widthOf([...all, ...help]) <= width;
  return <Line width={width} left={fits ? all : [{ text: ' ' }, toast]} right={fits ? help : []} />;
}

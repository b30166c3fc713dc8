import { stripVTControlCharacters } from 'node:util';
import { textWidth } from '../../terminal/widths';

/** The build puts this in place of the `string-width` package, so Ink and the panes agree. */
export default function stringWidth(text: string): number {
  return textWidth(stripVTControlCharacters(text));
}

import { styleText } from 'node:util';

export type Style = Parameters<typeof styleText>[0];

/** Text for stdout, coloured on a terminal. */
export function paint(style: Style | undefined, text: string): string {
  return style && process.stdout.isTTY && !process.env.NO_COLOR ? styleText(style, text) : text;
}

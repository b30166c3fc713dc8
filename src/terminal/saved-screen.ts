// A whole screen as bytes: one line of JSON, and then the parts whose lengths it lists.
import * as z from 'zod';
import { Size } from '../protocol/agent';
import type { Extent } from './scrollback';

export interface SavedScreen {
  size: Size;
  programStatus: string | null;
  /** A snapshot, and then the start of any sequence that the program had yet to finish. */
  output: Uint8Array;
  extent: Extent;
  pages: Uint8Array[];
}

/** It has to rise with any change to how `PackedPage` lays out its bytes. */
const FORMAT = 1;

const Count = z.int().min(0);
const Header = z.object({
  format: z.literal(FORMAT),
  size: Size,
  programStatus: z.string().nullable(),
  extent: z.object({
    firstPiece: Count,
    endPiece: Count,
    end: Count,
    cols: Size.shape.cols.optional(),
  }),
  lengths: z.array(Count),
});

export function encodeScreen({ output, pages, ...facts }: SavedScreen): Uint8Array[] {
  const parts = [output, ...pages];
  const header = { format: FORMAT, ...facts, lengths: parts.map((part) => part.length) };
  return [Buffer.from(`${JSON.stringify(header)}\n`), ...parts];
}

export function decodeScreen(bytes: Buffer): SavedScreen {
  let at = bytes.indexOf('\n') + 1;
  const { data } = Header.safeParse(JSON.parse(bytes.toString('utf8', 0, at)));
  if (!data) throw new Error(`the saved screen is not in format ${FORMAT}`);
  const [output, ...pages] = data.lengths.map((length) => bytes.subarray(at, (at += length)));
  if (!output || at !== bytes.length) throw new Error('the saved screen is not whole');
  return { ...data, output, pages };
}

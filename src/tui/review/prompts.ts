// What a review asks at its foot. A prompt has the keys until it ends.
import { type Key, textOf } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { latinKey } from '../../terminal/input/layouts';
import { paragraph, type Row } from '../chrome/line';
import type { Needs } from '../context';
import { EDITOR_KEY, editInEditor } from '../dialogs/editor';
import { fieldRows, TextField } from '../dialogs/text-field';
import type { Listing } from './listing';

export interface Prompt {
  keys: Record<string, string>;
  /** Gives whether the prompt has ended. */
  key(key: Key): boolean;
  paste?(text: string): void;
  rows(width: number): Row[];
  cancelled?(): void;
}

const COMMENT_ROWS = 3;
const MAX_QUERY_LENGTH = 1000;

/** Only `y` says yes. */
export function confirmPrompt(question: string, yes: () => void): Prompt {
  return {
    keys: { y: 'yes', n: 'no' },
    key(key) {
      if (textOf(latinKey(key))?.toLowerCase() === 'y') yes();
      return true;
    },
    rows: (width) => paragraph({ text: question, tone: 'warning' }, width, 2),
  };
}

/** `save` gives false to leave the text where it is. */
export function commentPrompt(
  ui: Needs<'tty'>,
  place: string,
  field: TextField,
  save: () => boolean,
): Prompt {
  return {
    keys: { Enter: 'save', Esc: 'back', 'Alt+Enter': 'new line', 'Ctrl+g': 'editor' },
    key(key) {
      const name = keyName(key);
      if (name === 'Enter') return save();
      if (name === EDITOR_KEY) ui.attempt(editInEditor(ui, field));
      else if (!field.lineKey(key)) field.key(key);
      return false;
    },
    paste: (text) => field.insert(text),
    rows: (width) => [
      { left: [{ text: `Comment on ${place}`, tone: 'accent', bold: true }] },
      ...fieldRows(field, { width, rows: COMMENT_ROWS }),
    ],
  };
}

/** It searches as the person types, each time from where they were. */
export function searchPrompt(listing: Listing): Prompt {
  const field = new TextField();
  const { cursor, top, left } = listing;
  const search = (query: string) => {
    Object.assign(listing, { top, left }).moveTo(cursor);
    listing.searchFor(query.slice(0, MAX_QUERY_LENGTH));
  };
  return {
    keys: { Enter: 'stay here', Esc: 'back' },
    key(key) {
      if (key.name === 'Enter') return true;
      field.key(key);
      search(field.value);
      return false;
    },
    paste(text) {
      field.insert(text);
      search(field.value);
    },
    rows: (width) => fieldRows(field, { width, label: { text: '/', tone: 'accent' } }),
    cancelled: () => search(''),
  };
}

interface Merging {
  /** Such as `agents/fix into main`. */
  what: string;
  field: TextField;
  usualMessage: string;
  merge: (options: { commit: string; squash: boolean }) => void;
}

export function mergePrompt({ what, field, usualMessage, merge }: Merging): Prompt {
  let squash = false;
  return {
    keys: { Enter: 'merge', Tab: 'squash or not', Esc: 'back' },
    key(key) {
      if (key.name === 'Enter') merge({ commit: field.value.trim() || usualMessage, squash });
      else if (key.name === 'Tab') squash = !squash;
      else field.key(key);
      return key.name === 'Enter';
    },
    paste: (text) => field.insert(text),
    rows(width) {
      const how = squash ? 'as one commit, called:' : 'and first commit what is uncommitted, as:';
      return [
        ...paragraph({ text: `Merge ${what} ${how}`, tone: 'warning' }, width, 2),
        ...fieldRows(field, {
          width,
          label: { text: '> ', tone: 'accent' },
          placeholder: usualMessage,
        }),
      ];
    },
  };
}

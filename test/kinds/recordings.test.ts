import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { BUILT_IN_KINDS, kindNamed } from '../../src/kinds';
import { readingsAtMarkers } from '../../src/kinds/replay';
import { parseRecording } from '../../src/terminal/recording';
import { UNDECIDABLE } from './undecidable';

function recordingsIn(name) {
  const folder = new URL(`../../fixtures/${name}/`, import.meta.url);
  return readdirSync(folder)
    .filter((file) => /\.cast(\.gz)?$/.test(file))
    .map((file) => {
      const program = file.split('-')[0];
      const kind = BUILT_IN_KINDS.find((it) => it.name === program) ?? kindNamed('shell', {});
      const bytes = readFileSync(new URL(file, folder));
      const text = String(file.endsWith('.gz') ? gunzipSync(bytes) : bytes);
      return { file, program, kind, ...parseRecording(text) };
    });
}

/** Each label beside its reading. The reader gets markers without labels, and no keys. */
function checkpointsOf({ file, program, kind, size, events }) {
  const labels = events.filter((it) => it.type === 'marker').map((it) => JSON.parse(it.data));
  const blind = events.flatMap((it) =>
    it.type === 'input' ? [] : it.type === 'marker' ? { ...it, data: '' } : it,
  );
  return readingsAtMarkers({ size, events: blind }, kind).map((reading, index) => {
    const label = labels[index];
    return { name: `${file.replace(/\.cast.*/, '')} ${label.id}`, program, label, reading };
  });
}

const namesWhere = (checkpoints, holds) => checkpoints.filter(holds).map(({ name }) => name);
const falselyEmpty = ({ label, reading }) =>
  reading.composer === 'empty' && label.composer !== 'empty';
const missedEmpty = ({ label, reading }) =>
  label.composer === 'empty' && reading.composer !== 'empty';

describe('the main set', () => {
  const recordings = recordingsIn('recordings');
  const checkpoints = recordings.flatMap(checkpointsOf);

  test('every composer and activity is read as labelled', () => {
    expect(checkpoints).toHaveLength(782);
    const wrong = ({ label, reading }) =>
      label.composer !== reading.composer || label.activity !== reading.activity;
    expect(namesWhere(checkpoints, wrong)).toEqual([]);
  });

  test('a draft is read exactly, unless the screen hides some of it and the reading says so', () => {
    const drafts = checkpoints.filter(({ label }) => label.composer === 'draft');
    const inexact = drafts.filter(({ label, reading }) => reading.draft !== label.draft);
    expect(namesWhere(inexact, ({ reading }) => reading.draftComplete)).toEqual([]);
    expect(inexact.map(({ name }) => name)).toEqual([
      'claude-2.1.358-drafts-80x24 collapsed-paste',
      'claude-2.1.358-resize-80x24 draft-shrunk',
      'codex-0.177.3-drafts-80x24 only-spaces-cursor-home',
      'codex-0.177.3-drafts-80x24 collapsed-paste',
      'gemini-0.72-drafts-80x24 large-paste',
      'opencode-1.19-drafts-80x24 large-paste',
    ]);
  });

  test.each(UNDECIDABLE)('$program $id holds, although $why', ({ program, id }) => {
    const found = checkpoints.filter((it) => it.program === program && it.label.id === id);
    expect(found).toHaveLength(1);
    expect(found[0].reading.composer).not.toBe('empty');
  });

  test('a busy reader, which gets all the output between checkpoints at once, reads the same', () => {
    const merged = recordings.flatMap((recording) => {
      const events = [];
      for (const event of recording.events.filter((it) => it.type !== 'input')) {
        const last = events.at(-1);
        if (event.type === 'output' && last?.type === 'output') last.data += event.data;
        else events.push({ ...event });
      }
      return checkpointsOf({ ...recording, events });
    });
    expect(namesWhere(merged, missedEmpty)).toEqual([]);
    expect(namesWhere(merged, falselyEmpty)).toEqual([]);
  });
});

describe('the further sets', () => {
  const [a, b, c] = ['a', 'b', 'c'].map((set) =>
    recordingsIn(`more-recordings/${set}`).flatMap(checkpointsOf),
  );
  const checkpoints = [...a, ...b, ...c];

  test('they score as docs/kinds.md says', () => {
    const scoreOf = (set) => {
      const right = (field, among = set) =>
        among.filter((it) => it.label[field] === it.reading[field]).length;
      const drafts = set.filter(({ label }) => label.composer === 'draft');
      return [set.length, right('composer'), right('activity'), right('draft', drafts)];
    };
    expect([a, b, c].map(scoreOf)).toEqual([
      [522, 515, 518, 145],
      [1846, 1837, 1840, 637],
      [1246, 1242, 1244, 430],
    ]);
  });

  test('only spaces that zsh erases exactly as it steps over them pass for an empty line', () => {
    expect(namesWhere(checkpoints, falselyEmpty)).toEqual([
      'zsh-5.9-arrow-folder-90x24 spaces-cursor-home',
      'zsh-5.9-frame-vi-120x30 spaces-cursor-home',
    ]);
  });

  test('an empty line is missed only where it looks like typed text', () => {
    expect(namesWhere(checkpoints, missedEmpty)).toEqual([
      'claude-2.1.358-nocolor-tiny-30x16 cleared-by-ctrl-c',
      'dash-0.5-plain-80x24 after-long-unterminated-output',
      'elvish-0.19-default-88x22 spaces-cleared',
      'ksh-93-emacs-80x24 spaces-cleared',
      'mksh-59-default-72x18 after-unterminated-output',
      'tcsh-6.24-default-64x20 spaces-cleared',
      'dash-0.5-named-60x14 long-cleared',
      'tcsh-6.24-percent-90x24 spaces-cleared',
      'tcsh-6.24-percent-90x24 after-unterminated-output',
    ]);
  });

  test('background work is seen, and does not count as a running turn', () => {
    const found = checkpoints.filter(({ label }) => label.id === 'background-work');
    expect(found.length).toBeGreaterThan(2);
    expect(
      namesWhere(found, ({ reading }) => !reading.background || reading.activity !== 'idle'),
    ).toEqual([]);
  });
});

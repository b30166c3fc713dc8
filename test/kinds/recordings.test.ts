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
/** Those that hold and are not yet known to, so that a reader may get better without a change here. */
const newlyWhere = (checkpoints, holds, known) =>
  namesWhere(checkpoints, holds).filter((name) => !known.includes(name));

/** The least that each set scores, as in docs/kinds.md. */
const FLOORS = {
  a: { checkpoints: 522, empties: 288, composer: 515, activity: 518, draft: 145 },
  b: { checkpoints: 1846, empties: 897, composer: 1837, activity: 1840, draft: 637 },
  c: { checkpoints: 1246, empties: 601, composer: 1242, activity: 1244, draft: 430 },
  d: { checkpoints: 866, empties: 444, composer: 859, activity: 865, draft: 323 },
  e: { checkpoints: 488, empties: 251, composer: 483, activity: 485, draft: 179 },
  opencode2: { checkpoints: 156, empties: 80, composer: 156, activity: 156, draft: 60 },
};

function scoreOf(set) {
  const right = (field, composer = undefined) =>
    set.filter(
      ({ label, reading }) =>
        (composer ?? label.composer) === label.composer && label[field] === reading[field],
    ).length;
  return {
    checkpoints: set.length,
    empties: right('composer', 'empty'),
    composer: right('composer'),
    activity: right('activity'),
    draft: right('draft', 'draft'),
  };
}

describe('the main set', () => {
  const recordings = recordingsIn('recordings');
  const checkpoints = recordings.flatMap(checkpointsOf);

  test('every composer and activity is read as labelled', () => {
    expect(checkpoints.length).toBeGreaterThanOrEqual(782);
    const wrong = ({ label, reading }) =>
      label.composer !== reading.composer || label.activity !== reading.activity;
    expect(namesWhere(checkpoints, wrong)).toEqual([]);
  });

  test('a draft is read exactly, unless the screen hides some of it and the reading says so', () => {
    const drafts = checkpoints.filter(({ label }) => label.composer === 'draft');
    const inexact = drafts.filter(({ label, reading }) => reading.draft !== label.draft);
    expect(namesWhere(inexact, ({ reading }) => reading.draftComplete)).toEqual([]);
    const hidden = [
      'claude-2.1.358-drafts-80x24 collapsed-paste',
      'claude-2.1.358-resize-80x24 draft-shrunk',
      'codex-0.177.3-drafts-80x24 only-spaces-cursor-home',
      'codex-0.177.3-drafts-80x24 collapsed-paste',
      'gemini-0.72-drafts-80x24 large-paste',
      'opencode-1.19-drafts-80x24 large-paste',
    ];
    expect(newlyWhere(inexact, () => true, hidden)).toEqual([]);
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
  const sets = Object.keys(FLOORS).map((name) => ({
    name,
    set: recordingsIn(`more-recordings/${name}`).flatMap(checkpointsOf),
  }));
  const checkpoints = sets.flatMap(({ set }) => set);

  test.each(sets)('set $name scores no lower than its floors', ({ name, set }) => {
    const score = scoreOf(set);
    for (const [field, floor] of Object.entries(FLOORS[name]))
      expect.soft(score[field], field).toBeGreaterThanOrEqual(floor);
  });

  test('only spaces behind the caret, in zsh and Pi, pass for an empty line', () => {
    const visible = checkpoints.filter(({ name }) => !/^pi-.* spaces-cursor-home$/.test(name));
    const known = [
      'zsh-5.9-arrow-folder-90x24 spaces-cursor-home',
      'zsh-5.9-frame-vi-120x30 spaces-cursor-home',
    ];
    expect(newlyWhere(visible, falselyEmpty, known)).toEqual([]);
  });

  test('an empty line is missed only where it looks like typed text, or is half drawn', () => {
    const known = [
      'claude-2.1.358-nocolor-tiny-30x16 cleared-by-ctrl-c',
      'dash-0.5-plain-80x24 after-long-unterminated-output',
      'elvish-0.19-default-88x22 spaces-cleared',
      'ksh-93-emacs-80x24 spaces-cleared',
      'mksh-59-default-72x18 after-unterminated-output',
      'tcsh-6.24-default-64x20 spaces-cleared',
      'dash-0.5-named-60x14 long-cleared',
      'tcsh-6.24-percent-90x24 spaces-cleared',
      'tcsh-6.24-percent-90x24 after-unterminated-output',
      'cn-1.5.47-dark-80x24 later-cleared',
      'qwen-0.24.4-256-ayu-light-110x30 tool-running',
    ];
    expect(newlyWhere(checkpoints, missedEmpty, known)).toEqual([]);
  });

  test('background work is seen, and does not count as a running turn', () => {
    const found = checkpoints.filter(({ label }) => label.id === 'background-work');
    expect(found.length).toBeGreaterThan(2);
    expect(
      namesWhere(found, ({ reading }) => !reading.background || reading.activity !== 'idle'),
    ).toEqual([]);
  });
});

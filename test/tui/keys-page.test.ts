import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ACTIONS } from '../../src/tui/actions';

test('the table in docs/keys.md is the table of actions', () => {
  const rows = Object.entries(ACTIONS).flatMap(([group, actions]) =>
    actions.map(({ name, keys, title }, index) => [
      index ? '' : group,
      keys.map((key) => `\`${key}\``).join(' '),
      title,
      `\`${name}\``,
    ]),
  );
  const page = readFileSync(new URL('../../docs/keys.md', import.meta.url), 'utf8');
  const table = /^\| Group .*\n.*\n((?:\|.*\n)+)/m.exec(page)[1].trimEnd().split('\n');
  expect(
    table.map((row) =>
      row
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim()),
    ),
  ).toEqual(rows);
});

test('no two actions share a name or a key', () => {
  const actions = Object.values(ACTIONS).flat();
  for (const all of [actions.map(({ name }) => name), actions.flatMap(({ keys }) => keys)]) {
    expect([...new Set(all)]).toEqual(all);
  }
});

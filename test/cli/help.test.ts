import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { programFor } from '../../src/cli/program';
import { splitWords } from '../../src/protocol/split-words';
import { Sandbox } from '../support/sandbox';

const withInner = (command) => [command, ...command.commands.flatMap(withInner)];
const pathOf = (command) =>
  command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();
const visible = (command) => command.createHelp().visibleCommands(command);
const verbsOf = (command) =>
  visible(command)
    .filter((verb) => verb.name() !== 'help')
    .flatMap((verb) => [verb, ...verbsOf(verb)]);
const VERBS = verbsOf(await programFor());

/** Parses the `agents` command in a line of shell without running it, and gives its verb. */
async function verbOf(line) {
  const words = splitWords(line.replace(/ {2,}# .*/, ''));
  const rest = words.slice(words.lastIndexOf('agents') + 1);
  const end = rest.findIndex((word) => /^([|>#&]|&&|\|\|)$/.test(word));
  const args = end < 0 ? rest : rest.slice(0, end);
  const program = await programFor(args[0]);
  let verb;
  for (const command of withInner(program).filter(({ commands }) => commands.length === 0))
    command.action(() => (verb = pathOf(command)));
  await program.parseAsync(args.length ? args : ['tui'], { from: 'user' });
  return verb;
}

test.each(VERBS.map((verb) => [pathOf(verb), verb]))('%s has an example', async (path, verb) => {
  let help = '';
  verb.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  const examples = help.split(/\nExamples?:\n/)[1]?.match(/.+/g) ?? [];
  expect(examples).not.toEqual([]);
  for (const line of examples) expect(await verbOf(line)).toContain(path);
});

test('help explains each word of ours that it uses, and ends with the plumbing', async () => {
  let top = '';
  (await programFor()).configureOutput({ writeOut: (text) => (top += text) }).outputHelp();
  const all = top + VERBS.map((verb) => verb.helpInformation()).join('');
  const ours =
    /\b(gate|composer|TUI|hook|instance|box|MCP|broker|pane|turn|draft|worktree)(?=s?\b(?!\W+(--|[,}]|$)))/gm;
  const explained = top.split('Words:')[1].match(/(?<=^ {2})\w+/gm);
  expect([...new Set(all.match(ours))].filter((word) => !explained.includes(word))).toEqual([]);
  const places = ['ls', 'send', 'demo', 'report', 'bridge'].map((verb) =>
    top.indexOf(`\n  ${verb} `),
  );
  expect(places).toEqual(places.toSorted((a, b) => a - b));
});

const DOCS = new URL('../../docs/', import.meta.url);

test('the manual has every verb and flag', () => {
  const page = readFileSync(new URL('commands.md', DOCS), 'utf8');
  const missing = VERBS.filter(({ commands }) => commands.length === 0).flatMap((verb) => {
    const row = page.split('\n').find((line) => line.match(`^\\| \`${pathOf(verb)}[ \`]`));
    if (!row) return [pathOf(verb)];
    const flags = verb.options.filter(({ hidden, long }) => !hidden && long !== '--json');
    return flags
      .filter(({ long }) => !row.includes(long))
      .map(({ long }) => `${pathOf(verb)} ${long}`);
  });
  expect(missing).toEqual([]);
});

test.each(readdirSync(DOCS).filter((name) => name.endsWith('.md')))(
  'the commands in %s parse',
  async (name) => {
    const blocks = readFileSync(new URL(name, DOCS), 'utf8').match(/^```sh\n[^]*?^```/gm) ?? [];
    const lines =
      blocks
        .join('\n')
        .replaceAll('\\\n', ' ')
        .match(/^agents [a-z].*/gm) ?? [];
    for (const line of lines) await expect(verbOf(line), line).resolves.toBeDefined();
  },
);

test('help, the version and bad usage start no broker', async () => {
  const box = new Sandbox();
  expect(await box.ok('--help')).toContain('agents demo');
  expect(await box.ok('help', 'send')).toBe(await box.ok('send', '--help'));
  expect(await box.ok('--version')).toMatch(/^\d+\.\d+\.\d+\n$/);
  const { code, stderr } = await box.run(['sned']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('Did you mean send?')]);
  expect(existsSync(box.home.state)).toBe(false);
});

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadConfig, parseConfig } from '../../src/config/config';
import { loadTeamFile } from '../../src/config/team-file';
import { MAX_TOML_BYTES } from '../../src/protocol/limits';

function fileWith(content) {
  const folder = mkdtempSync(join(tmpdir(), 'agents-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'file.toml'), content);
  return join(folder, 'file.toml');
}

test.each([
  ['# mosue\n\nmosue = false', 'line 3: mosue: unknown key; did you mean "mouse"?'],
  ['autoResume = false', 'line 1: autoResume: unknown key; did you mean "auto_resume"?'],
  ['colour = 1', 'line 1: colour: unknown key; use one of prefix, scrollback'],
  ['mouse = true\n[kind.x]\ncommand = "x"', 'line 2: kind: unknown key; did you mean "kinds"?'],
  ['mouse = "no"', 'line 1: mouse: must be true or false, not "no"'],
  ['mouse = False', 'line 1: mouse = False: invalid value; a switch is true or false'],
  ['\ntheme = drak', 'line 2: theme = drak: invalid value; text goes in quotes'],
  ['theme = “dark”', 'use straight quotes'],
  ['theme = "drak"', 'line 1: theme: cannot be "drak"; did you mean "dark"?'],
  ['scrollback = 100001', 'line 1: scrollback: 100001 is over the limit of 100000'],
  ['scrollback = 1.5', 'line 1: scrollback: must be a whole number, not 1.5'],
  ['mouse = true\nmouse = false', 'line 2: mouse = false: '],
  ['\nprefix = "Ctrl+A"', 'line 2: prefix: "Ctrl+A" is not a key; did you mean "C-a"?'],
  ['prefix = []', 'line 1: prefix: must not be empty'],
  [
    '[keys]\nzoom = ["z", "M-Etner"]',
    'line 2: keys.zoom: "M-Etner" is not a key; did you mean "M-Enter"?',
  ],
  [
    '[keys]\nzoom = "["\ndettach = "q"',
    'line 3: keys.dettach: unknown action; did you mean "detach"?',
  ],
  ['[keys]\nmouse = false', 'line 2: keys.mouse: this is a setting, so it goes above'],
  [
    '[kinds.a]\ncommand = """\n[\n"""\nprompt = "("',
    'line 5: kinds.a.prompt: Invalid regular expression',
  ],
  ['[kinds.a]\ncommand = "a"\nprompt = ">*"', 'line 3: kinds.a.prompt: matches every line'],
  ['[kinds.a]\ncommand = "a"\nprompt = "\\$ "', "text with a backslash goes in 'single quotes'"],
  [
    '[kinds.a]\nextends = "claud"',
    'line 2: kinds.a.extends: cannot be "claud"; did you mean "claude"?',
  ],
  ['[kinds.a]\nextends = "b"\n[kinds.b]\nextends = "a"', 'line 2: kinds.a.extends: leads back'],
  [
    Array.from({ length: 201 }, (_, i) => `[kinds.k${i}]`).join('\n'),
    'kinds: there can be at most 200',
  ],
  ['[kinds.a]\nprompt = "> "', 'line 1: kinds.a.command: this key is missing'],
  ['[kinds.crush]\nfinder = "rule"', 'line 2: kinds.crush.finder: cannot be "rule"; did you mean'],
  ['[kinds.codex]\nplaceholder = "Ask"', 'line 2: kinds.codex.placeholder: has no effect'],
  ['[kinds.cn.resume]\nlatest = "--resume"', 'line 1: kinds.cn.resume.by_id: this key is missing'],
  ['[kinds.cn.resume]\nby_id = "--id"', 'line 2: kinds.cn.resume.by_id: must hold {id}'],
  ['[kinds.pi.resume]\nlatst = "-c"', 'line 2: kinds.pi.resume.latst: unknown key; did you mean'],
  ['[kinds.pi.submit]\nclear = { key = "Ctrl+U" }', 'line 2: kinds.pi.submit.clear.key: "Ctrl+U"'],
  ['[kinds.cn.hooks.files]\n"../x" = "y"', 'must be a path within {folder}'],
  ['\n[kinds.a]\ncommand = "a"', 'line 2: kinds.a.prompt: this key is missing'],
  [
    'kinds.a.command = "a"\nkinds.a.promt = ">"',
    'line 2: kinds.a.promt: unknown key; did you mean "prompt"?',
  ],
])('config %j', (text, complaint) => {
  expect(() => parseConfig('config.toml', text, ['zoom', 'detach'])).toThrow(complaint);
});

const FIRST = '[[agent]]\nname = "a"\ncommand = "cat"\n\n[[agent]]\n';

test.each([
  [
    `${FIRST}name = "b"\ncomand = "cat"`,
    'line 7: agent.comand: unknown key; did you mean "command"?',
  ],
  [`${FIRST}name = "b"`, 'line 5: agent.command: this key is missing'],
  [`${FIRST}name = "a"\ncommand = "cat"`, 'line 6: agent.name: "a" is listed twice'],
  [`${FIRST}name = "b c"\ncommand = "cat"`, 'line 6: agent.name: cannot be "b c"; a name is'],
  [`${FIRST}name = "b"\ncommand = "make && cat"`, 'line 7: agent.command: "&" needs a shell'],
  [`${FIRST}name = "b"\ncommand = "say 'hi"`, 'line 7: agent.command: a quote is not closed'],
  [`${FIRST}name = "b"\ncommand = " "`, 'line 7: agent.command: must not be empty'],
  ['[agent]\nname = "a"', 'line 1: agent: start each agent with the line [[agent]]'],
  ['[worktree]\ncopy = "../key"', 'line 2: worktree.copy: must be a path inside the repository'],
])('team file %j', (text, complaint) => {
  expect(() => loadTeamFile(fileWith(text))).toThrow(complaint);
});

test('a BOM, CRLF and blank lines change nothing, inside a long string too', () => {
  const text = `[[agent]]\nname = "é"\ncommand = 'say "a b" c\\ d'\nprompt = """\none\ntwo\n"""\n`;
  const clean = loadTeamFile(fileWith(text));
  expect(clean.agent).toEqual([
    { name: 'é', host: 'local', command: ['say', 'a b', 'c d'], prompt: 'one\ntwo' },
  ]);
  expect(loadTeamFile(fileWith(`\ufeff\n${text}\n`.replaceAll('\n', '\r\n')))).toEqual(clean);
});

test('a file in another encoding, or past the limit, is refused by its cause', () => {
  expect(() => loadConfig(fileWith(Buffer.from('\ufeffmouse = true', 'utf16le')))).toThrow(
    'not UTF-8',
  );
  expect(() => loadConfig(fileWith('#'.repeat(MAX_TOML_BYTES + 1)))).toThrow(
    'over the limit of 256 KiB',
  );
});

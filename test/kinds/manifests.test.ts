import { describe, expect, onTestFinished, test } from 'vitest';
import { parseConfig } from '../../src/config/config';
import { kindNamed, kindOfCommand } from '../../src/kinds';
import { StreamFacts } from '../../src/kinds/read/stream-facts';
import { readLaunch, resumeArguments } from '../../src/kinds/resume';
import { Screen } from '../../src/terminal/screen';

const kindsOf = (toml) => parseConfig('config.toml', toml).kinds;
const kindWith = (keys) => kindNamed('a', kindsOf(`[kinds.a]\ncommand = "a"\n${keys}`));

const RULE = `\x1b[34m${'─'.repeat(40)}\x1b[m`;
const grey = (text) => `\x1b[38;2;108;112;134m${text}\x1b[m`;
const HIDE = '\x1b[?25l';

/** Reads a screen of these rows. `¦` is where the cursor is. */
function read(kind, ...rows) {
  const screen = new Screen({ size: { cols: 40, rows: 12 }, scrollback: 0 });
  onTestFinished(() => screen.dispose());
  const facts = new StreamFacts(screen);
  facts.wrote(screen.write(`${rows.join('\r\n').replace('¦', '\x1b7')}\x1b8`));
  return kind.read(screen, facts, null);
}

const EMPTY = { composer: 'empty', activity: 'idle' };
const draft = (text) => ({ composer: 'draft', draft: text });
const NONE = { composer: 'none' };

describe('finders', () => {
  const line = kindWith(`prompt = '^> '\nworking = 'esc to cancel'\nblocked = '\\(y/n\\)'`);
  const rules = kindWith(
    `finder = "rules"\nprompt = '^> '\nplaceholder = '^Ask me'\nfailure = '^Error'`,
  );
  const hinted = kindWith(`finder = "rules"\nplaceholder = '^Ask me'\nsuggestions = true`);
  const bare = kindWith(`finder = "rules"\nhidden_cursor = true\ndraft_hint = '^@ files'`);
  const gutter = kindWith(`finder = "gutter"\nprompt = '^> '\ncontinuation = '^: '`);
  const box = kindWith(`finder = "box"\nprompt = '^│ > '\nplaceholder = '^Ask me'`);
  const boxed = (text) => [`${HIDE}╭────────────╮`, `│ > ${text} │`, '╰────────────╯', '¦'];

  test.each([
    ['a bare prompt', line, ['> ¦'], EMPTY],
    ['a grey placeholder', line, [`> ¦${grey('Type here')}`], EMPTY],
    ['text behind the caret', line, ['> ¦fix it'], draft('fix it')],
    ['a suggestion after a draft', line, [`> fi¦${grey('x it')}`], draft('fi')],
    ['a prompt during a turn', line, ['(esc to cancel)', '> ¦'], { activity: 'working' }],
    ['a draft that reads like a turn', line, ['> esc to cancel¦'], { activity: 'idle' }],
    ['a question', line, ['Run it? (y/n) ¦'], { composer: 'dialog', activity: 'blocked' }],
    ['an answered question', line, ['Run it? (y/n) y', '¦'], { ...NONE, activity: 'working' }],

    ['the placeholder', rules, [RULE, `> ¦${grey('Ask me')}`, RULE], EMPTY],
    ['the placeholder, typed', rules, [RULE, '> ¦Ask me', RULE], draft('Ask me')],
    [
      'an error',
      rules,
      ['Error: too', 'long', '', RULE, '> ¦', RULE],
      { failure: 'Error: too long' },
    ],
    [
      'an old error',
      rules,
      ['Error', '', 'Hi', RULE, '> ¦', RULE],
      expect.not.objectContaining({ failure: 'Error' }),
    ],
    ['a suggestion', hinted, [RULE, `¦${grey('go on')}`, RULE, grey('? help')], EMPTY],
    ['a grey draft', hinted, [RULE, `¦${grey('go on')}`, RULE, '? help'], draft('go on')],
    ['no placeholder, so spaces', rules, [RULE, '> ¦', RULE], draft(' ')],
    ['a hidden cursor', rules, [HIDE + RULE, `> ¦${grey('Ask me')}`, RULE], NONE],
    ['a cursor elsewhere', rules, [RULE, `> ${grey('Ask me')}`, RULE, 'Search: ¦'], NONE],
    ['a blank row', bare, [HIDE + RULE, '¦', RULE], EMPTY],
    ['a hint of a draft', bare, [RULE, '¦', RULE, '@ files'], draft(' ')],
    ['a typed rule', bare, [RULE, '─'.repeat(40), '¦', RULE], { composer: 'draft' }],

    ['spare rows', gutter, ['> ¦', ': ', ': '], EMPTY],
    ['a second line', gutter, ['> ¦', ': b', ': '], draft('\nb')],
    ['a scrolled draft', gutter, ['', ': ¦', ': '], { composer: 'draft', draftComplete: false }],
    ['a cursor in a menu', gutter, ['> ', ': ', '| > ¦'], NONE],

    ['the last box', box, boxed(grey('Ask me  ')), EMPTY],
    ['a drawn caret', box, boxed('ab \x1b[7m \x1b[m    '), draft('ab ')],
    [
      'another box below',
      box,
      [...boxed(grey('Ask me  ')).slice(0, 3), ...boxed('').with(1, '│ Sure?      │')],
      NONE,
    ],
  ])('%s', (_, kind, rows, expected) => {
    expect(read(kind, ...rows)).toMatchObject(expected);
  });

  test.each([
    ['numbered', ['> 1. Yes', '  2. No'], [['1'], ['2']]],
    ['pointed', ['', '  Yes', '> No', ''], [['Up', 'Enter'], ['Enter']]],
    ['lettered', ['[y] Yes  [n] No'], [['y'], ['n']]],
  ])('%s choices', (form, rows, keys) => {
    const kind = kindWith(`finder = "rules"\nblocked = 'Run ls'\nchoices = "${form}"`);
    const { dialog } = read(kind, `${HIDE}¦earlier`, RULE, 'Run ls?', ...rows);
    expect(dialog.text).toBe('Run ls?');
    expect(dialog.choices).toEqual(['Yes', 'No'].map((label, i) => ({ label, keys: keys[i] })));
  });
});

describe('extending', () => {
  const claude = kindNamed('claude', {});

  test('a new prompt for a built-in kind keeps its hooks, resume and submit style', () => {
    const kinds = kindsOf(`[kinds.claude]\nprompt = '^» '`);
    const mended = kindOfCommand(['claude'], kinds);
    expect(read(mended, '» ¦')).toMatchObject(EMPTY);
    expect(read(claude, '» ¦').composer).not.toBe('empty');
    expect(mended.hooks).toBe(claude.hooks);
    expect(mended).toMatchObject({ resume: claude.resume, submit: claude.submit });
  });

  test('each field of a table changes alone, through any number of kinds', () => {
    const kinds = kindsOf(`
      [kinds.top]
      extends = "fork"
      command = "top-*"
      hooks = false
      submit.enter_gap_ms = 70
      [kinds.fork]
      extends = "claude"
      command = ["fork"]
      resume.by_id = ["--chat={id}"]
      resume.switches = ["--fast"]`);
    const top = kindOfCommand(['top-2'], kinds);
    expect(top).toMatchObject({ name: 'top', hooks: undefined });
    expect(top.submit).toEqual({ ...claude.submit, enterGapMs: 70 });
    expect(resumeArguments(top.resume, 'c1')).toEqual(['--chat=c1']);
    expect(resumeArguments(top.resume)).toEqual(['--continue']);
    expect(readLaunch(top.resume, ['--fast', 'a prompt']).flags).toEqual(['--fast']);
    expect(kindOfCommand(['claude'], kinds)).toBe(claude);
  });

  test('a pattern adds to what code reads', () => {
    const rows = ['Pondering', RULE, '❯\u00a0¦', RULE];
    const mended = kindNamed('claude', kindsOf(`[kinds.claude]\nworking = '^Pondering'`));
    expect(read(claude, ...rows)).toMatchObject(EMPTY);
    expect(read(mended, ...rows)).toMatchObject({ composer: 'empty', activity: 'working' });
  });
});

test('a pattern that would take years is stopped, and still finds a short prompt', () => {
  const kind = kindWith(`prompt = '^(\\w+\\w+\\w*)+> '`);
  for (const text of ['a'.repeat(39), 'b'.repeat(38)]) {
    expect(read(kind, `${text}¦`)).toMatchObject({
      ...NONE,
      reason: expect.stringMatching(/too long/),
    });
  }
  expect(read(kind, 'bot> ¦')).toMatchObject(EMPTY);
});

test('hooks are attached and decoded as described', () => {
  const { hooks } = kindWith(`
    prompt = '> '
    [kinds.a.hooks]
    args = ["--hooks", "{folder}/hooks.json"]
    files."hooks.json" = { end = ["{hook}"] }
    skip = "login"
    event = "type"
    events = { end = "stop" }
    fields = { answer = "reply.text" }`);
  const launch = { args: ['-x'], folder: '/f', hook: 'tell "us"' };
  expect(hooks.attach(launch)).toEqual({
    args: ['--hooks', '/f/hooks.json', '-x'],
    env: {},
    files: { 'hooks.json': JSON.stringify({ end: ['tell "us"'] }) },
  });
  expect(hooks.attach({ ...launch, args: ['login'] })).toBeUndefined();
  const decode = hooks.decoder();
  expect(decode({ type: 'end', reply: { text: 'Hi' }, turn: 't' })).toEqual({
    event: 'stop',
    answer: 'Hi',
    turn: 't',
  });
  for (const other of [null, 'end', { type: 'toString' }]) expect(decode(other)).toBeUndefined();
});

import { mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DEFAULT_CONFIG } from '../../src/config/config';
import { findHome } from '../../src/config/home';
import { lastGoodFile, LiveConfig } from '../../src/config/live-config';
import { Sandbox } from '../support/sandbox';

function save(file, text) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.new`, text);
  renameSync(`${file}.new`, file);
}

function follow(home) {
  const live = new LiveConfig(home);
  onTestFinished(() => live.close());
  return { live, reaches: (rows) => expect.poll(() => live.current.scrollback).toBe(rows) };
}

test('follows a file whose folders come later, that is replaced, rewritten, broken and deleted', async () => {
  const home = findHome({ HOME: new Sandbox().env.HOME });
  const file = home.configFile;
  const { live, reaches } = follow(home);
  for (const rows of [1, 2]) {
    save(file, `scrollback = ${rows}`);
    await reaches(rows);
  }
  writeFileSync(file, 'scrollback = 3');
  await reaches(3);
  save(file, 'scrollback = 4\nmose = true');
  await expect.poll(() => live.problem?.brief).toMatch('config.toml, line 2: mose');
  expect(live.current.scrollback).toBe(3);
  rmSync(dirname(file), { recursive: true });
  await reaches(DEFAULT_CONFIG.scrollback);
  expect(live.problem).toBeUndefined();
  save(file, 'scrollback = 5');
  await reaches(5);
});

test('follows a link into a folder of dotfiles', async () => {
  const box = new Sandbox();
  const real = join(box.dir, 'dotfiles/agents.conf');
  save(real, 'scrollback = 1');
  mkdirSync(box.home.state);
  symlinkSync(real, box.home.configFile);
  const { reaches } = follow(box.home);
  save(real, 'scrollback = 2');
  await reaches(2);
});

test('the broker takes a saved kind, and keeps it through a bad file and a restart', async () => {
  const box = new Sandbox();
  const good = '[kinds.mine]\ncommand = "cat"\nprompt = "> "\n';
  await box.ok('broker', 'start');
  save(box.home.configFile, good);
  await expect.poll(() => readFileSync(lastGoodFile(box.home), 'utf8')).toBe(good);

  save(box.home.configFile, 'scrolback = 1');
  expect((await box.spawn('a', ['cat'])).kind).toBe('mine');
  await box.ok('broker', 'stop');
  const { code, stderr } = await box.run(['ls']);
  expect([code, stderr]).toEqual([0, expect.stringContaining('line 1: scrolback: unknown key')]);
  expect((await box.spawn('b', ['cat'])).kind).toBe('mine');
});

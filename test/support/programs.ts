// The programs that tests drive, and what becomes of a test when one is not installed.
import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';
import { TestRunner } from 'vitest';
import { findProgram } from '../../src/config/find-program';

/** Homebrew's folders come before the system's, whose bash is too old. */
export const PATH = `${dirname(process.execPath)}:/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin`;

/** A test that starts one of these as an agent, or on a terminal, needs it without saying so. */
const OPTIONAL = 'bash dash fish less perl python3 screen tcsh timeout tmux vim zsh'.split(' ');

/** From 5.1 on, bash takes a paste as one piece. That of macOS is 3.2. */
const BASH_IS_RECENT = '((BASH_VERSINFO * 100 + BASH_VERSINFO[1] >= 501)) && echo yes; true';
let hasRecentBash;

function isInstalled(program) {
  const file = findProgram(program, PATH);
  if (!file || program !== 'bash') return file !== undefined;
  return (hasRecentBash ??=
    execFileSync(file, ['--norc', '-c', BASH_IS_RECENT], { env: {} }).length > 0);
}

/** Skips the running test, naming what is missing. In CI, where nothing may be left out, it fails. */
export function skipWithout(what) {
  if (process.env.CI === 'true')
    throw new Error(`this test needs ${what}, which CI has to provide`);
  console.warn(`skipped: needs ${what}`);
  TestRunner.getCurrentTest().context.skip(`needs ${what}`);
}

export function needs(...programs) {
  const missing = programs.filter((program) => !isInstalled(program));
  if (missing.length) skipWithout(missing.join(', ').replace('bash', 'bash 5.1'));
}

export function needsProgramOf([program]) {
  if (OPTIONAL.includes(program)) needs(program);
}
